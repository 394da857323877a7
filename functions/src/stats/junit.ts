import type { GateResult } from './gates.js';
import { gateName } from './report.js';

/** One test case for each gate. */
export function toJUnit(title: string, gates: GateResult[]): string {
  const counts = `tests="${gates.length}" failures="${gates.filter(({ passed }) => !passed).length}" errors="0"`;
  const cases = gates.map((gate) => {
    const message = escapeXml(gate.message);
    const body = gate.passed
      ? `<system-out>${message}</system-out>`
      : `<failure message="${message}">${message}</failure>`;
    return `    <testcase classname="tracegrade" name="${escapeXml(gateName(gate))}">${body}</testcase>`;
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${counts}>`,
    `  <testsuite name="${escapeXml(title)}" ${counts}>`,
    ...cases,
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

/** XML 1.0 cannot hold most control characters, even escaped. */
function escapeXml(text: string): string {
  return text
    .replace(/[\p{Cc}\ufffe\uffff]/gu, ' ')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
