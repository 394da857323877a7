import { createRootRoute, createRoute, createRouter, redirect } from '@tanstack/react-router';
import { parseView, stringifyView, type View } from './lib/view.js';
import { ComparePage } from './pages/comparisons/page.js';
import { DatasetPage } from './pages/datasets/dataset/page.js';
import { DatasetsPage } from './pages/datasets/page.js';
import { DiagnosisPage } from './pages/diagnosis/page.js';
import { BreakdownPage } from './pages/explore/page.js';
import { MetricsPage } from './pages/metrics/page.js';
import { OverviewPage } from './pages/overview/page.js';
import { ReviewPage } from './pages/reviews/page.js';
import { NewRunPage } from './pages/runs/new/page.js';
import { RunsPage } from './pages/runs/page.js';
import { RunPage } from './pages/runs/run/page.js';
import { SessionsPage } from './pages/sessions/page.js';
import { SessionPage } from './pages/sessions/session.js';
import { TracesPage } from './pages/traces/page.js';
import { TracePage } from './pages/traces/trace/page.js';
import { Crash, NotFound } from './shell/dead-ends.js';
import { Shell } from './shell/shell.js';

const root = createRootRoute({ component: Shell, validateSearch: (search: View): View => search });
const getParentRoute = (): typeof root => root;

// Written inside `addChildren`, each route would be inferred as any route, and no link would be checked.
const routes = [
  createRoute({ getParentRoute, path: '/', component: OverviewPage }),
  createRoute({ getParentRoute, path: '/traces', component: TracesPage }),
  createRoute({ getParentRoute, path: '/traces/$traceId', component: TracePage }),
  createRoute({ getParentRoute, path: '/sessions', component: SessionsPage }),
  createRoute({ getParentRoute, path: '/sessions/chat', component: SessionPage }),
  createRoute({ getParentRoute, path: '/breakdown', component: BreakdownPage }),
  createRoute({ getParentRoute, path: '/diagnosis', component: DiagnosisPage }),
  createRoute({ getParentRoute, path: '/datasets', component: DatasetsPage }),
  createRoute({ getParentRoute, path: '/datasets/$datasetId', component: DatasetPage }),
  createRoute({ getParentRoute, path: '/runs', component: RunsPage }),
  createRoute({ getParentRoute, path: '/runs/new', component: NewRunPage }),
  createRoute({ getParentRoute, path: '/runs/$runId', component: RunPage }),
  createRoute({ getParentRoute, path: '/compare', component: ComparePage }),
  createRoute({ getParentRoute, path: '/review', component: ReviewPage }),
  createRoute({ getParentRoute, path: '/metrics', component: MetricsPage }),
  // Where Genkit's Dev UI has its evaluations.
  createRoute({ getParentRoute, path: '/evaluate', beforeLoad: (): unknown => redirect({ to: '/runs' }) }),
] as const;

export const router = createRouter({
  routeTree: root.addChildren(routes),
  parseSearch: parseView,
  stringifySearch: stringifyView,
  scrollRestoration: true,
  defaultRemountDeps: ({ params }) => params,
  defaultNotFoundComponent: NotFound,
  defaultErrorComponent: Crash,
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
