import './charts.css';
import { Link } from '@tanstack/react-router';
import { scaleLinear } from 'd3-scale';
import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from 'react';
import { PERIOD_MS } from '../../../functions/src/core/support/time.js';
import { Axes, Bars, Coverage, HEIGHT, Line, MARGIN, Markers, type Plot } from './marks.js';
import {
  type ChartPoint,
  describePeriod,
  domainOf,
  type Marker,
  slotsOf,
  type Timeline,
} from './timeline.js';
import { useWidth } from './use-width.js';

interface TimeChartProps {
  label: string;
  timeline: Timeline;
  points: ChartPoint[];
  format: (value: number) => string;
  /** Counts and sums are bars. */
  bars?: boolean;
  /** For an amount with no interval, whose noise would otherwise fill the chart. Bars always start at 0. */
  fromZero?: boolean;
  range?: readonly [number, number];
  markers?: Marker[];
}

/** The whole chart is one link, to the traces of the point that the pointer or the arrow keys have picked. */
export function TimeChart({
  label,
  timeline,
  points,
  format,
  bars,
  fromZero = bars,
  range,
  markers = [],
}: TimeChartProps): ReactNode {
  const [measure, width] = useWidth();
  const [picked, setPicked] = useState<number>();
  const step = PERIOD_MS[timeline.period];
  const [low, high] = domainOf(points, range);
  const x = scaleLinear([timeline.from, timeline.to], [MARGIN.left, width - MARGIN.right]);
  const y = scaleLinear([fromZero ? 0 : low, high], [HEIGHT - MARGIN.bottom, MARGIN.top])
    .nice(4)
    .clamp(true);
  const plot: Plot = {
    x,
    y,
    timeline,
    slots: slotsOf(points, timeline),
    middle: ({ start }) => x(start + step / 2),
  };
  const active = points.find(({ start }) => start === picked);
  const target = active ?? points.at(-1);

  const pickNearest = ({ clientX, currentTarget }: PointerEvent): void => {
    const at = clientX - currentTarget.getBoundingClientRect().left;
    const distance = (point: ChartPoint): number => Math.abs(plot.middle(point) - at);
    setPicked(points.toSorted((a, b) => distance(a) - distance(b))[0]?.start);
  };
  const pickNext = (event: KeyboardEvent): void => {
    const move = ['ArrowLeft', '', 'ArrowRight'].indexOf(event.key) - 1;
    if (!target || Math.abs(move) !== 1) return;
    event.preventDefault();
    setPicked((points[points.indexOf(target) + move] ?? target).start);
  };
  const surface = {
    className: 'chart-surface',
    'aria-label': `${label} over time. The arrow keys pick a period${target?.traces ? ', and Enter opens its traces' : ''}.`,
    onPointerMove: pickNearest,
    onPointerDown: pickNearest,
    onPointerLeave: ({ pointerType }: PointerEvent) => pointerType === 'mouse' && setPicked(undefined),
    onFocus: () => setPicked((old) => old ?? target?.start),
    onBlur: () => setPicked(undefined),
    onKeyDown: pickNext,
  };

  return (
    <div ref={measure} className="chart" style={{ height: HEIGHT }}>
      {width > 0 && (
        <svg width={width} height={HEIGHT} aria-hidden>
          <Axes
            plot={plot}
            format={format}
            whole={bars && points.every(({ value }) => Number.isInteger(value ?? 0))}
          />
          {bars ? <Bars plot={plot} /> : <Line plot={plot} />}
          <Coverage plot={plot} points={points} />
          <Markers plot={plot} markers={markers} />
          {active && (
            <line
              className="cursor"
              x1={plot.middle(active)}
              x2={plot.middle(active)}
              y1={MARGIN.top}
              y2={HEIGHT - MARGIN.bottom}
            />
          )}
        </svg>
      )}
      {target?.traces ? (
        <Link to="/traces" search={target.traces} {...surface} />
      ) : (
        <div role="img" tabIndex={0} {...surface} />
      )}
      <div role="status">
        {active && (
          <div className="tooltip" style={plot.middle(active) > width / 2 ? { left: 0 } : { right: 0 }}>
            <p className="muted">{describePeriod(active.start, timeline.period)}</p>
            {active.lines.map((line, index) => (
              <p key={index}>{index === 0 ? <strong>{line}</strong> : line}</p>
            ))}
          </div>
        )}
      </div>
    </div>
  );
}
