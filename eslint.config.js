import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import ts from 'typescript-eslint';

const FIRESTORE = ['@google-cloud/firestore', 'firebase-admin/firestore'];
const FIREBASE = ['firebase-*', 'firebase-*/**', '@google-cloud/*'];
const OUTSIDE_FUNCTIONS = ['**/cli/**', '**/sdk/**', '**/local/**', '**/web/**'];

/** Holds a folder to the one-way order of imports that docs/contributing.md explains. */
function forbid(files, group, { allowTypeImports = false } = {}) {
  const message = 'Imports run one way: see docs/contributing.md.';
  return {
    files,
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        { patterns: [{ group, message, allowTypeImports }] },
      ],
    },
  };
}

export default defineConfig(
  globalIgnores(['dist', 'functions/lib', 'tests/fixtures', '**/.tracegrade', '**/.genkit']),
  js.configs.recommended,
  { extends: [ts.configs.recommended], rules: { 'no-undef': 'off' } },
  {
    files: ['{functions,sdk,cli,local,web}/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      eqeqeq: 'error',
    },
  },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  { files: ['web/**/*.{ts,tsx}'], extends: [reactHooks.configs.flat.recommended] },
  forbid(['functions/src/**'], [...FIRESTORE, ...OUTSIDE_FUNCTIONS]),
  forbid(['functions/src/pipeline/**'], [...FIRESTORE, ...OUTSIDE_FUNCTIONS, '**/api/**']),
  forbid(['functions/src/store/**'], [...OUTSIDE_FUNCTIONS, '**/api/**', '**/pipeline/**']),
  forbid(
    ['functions/src/{support,access,traces,extract,metrics,stats,config,monitors,datasets,runs}/**'],
    [...FIREBASE, ...OUTSIDE_FUNCTIONS, '**/store/**', '**/api/**', '**/pipeline/**'],
  ),
  forbid(['cli/**'], [...FIRESTORE, '**/src/store/**', '**/src/pipeline/**'], { allowTypeImports: true }),
  forbid(
    ['web/**'],
    [
      ...FIRESTORE,
      '**/cli/**',
      '**/local/**',
      // Only modules that import nothing of Node or of the server are shared with the browser.
      '**/functions/src/*/*',
      '!**/runs/active.js',
      '!**/stats/confusion.js',
      '!**/stats/format.js',
      '!**/stats/metric-names.js',
      '!**/support/text.js',
      '!**/support/json.js',
      '!**/support/errors.js',
      '!**/access/role.js',
    ],
    { allowTypeImports: true },
  ),
  forbid(
    ['sdk/**'],
    [...FIREBASE, '**/cli/**', '**/local/**', '**/src/store/**', '**/src/pipeline/**', '**/src/api/**'],
    { allowTypeImports: true },
  ),
  forbid(['local/**'], ['**/functions/src/**', '**/cli/**', '**/sdk/**', '**/web/**']),
);
