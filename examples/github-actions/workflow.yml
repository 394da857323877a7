# Copy to .github/workflows/evaluate.yml. It needs no deployment and no key.
name: Evaluate
on: pull_request
permissions:
  contents: read
jobs:
  evaluate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install, with tracegrade among the devDependencies
        run: |
          npm ci
          npm ci --prefix base
          echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"
      # Both versions of the app get this branch's tickets and metrics, so that only the app differs.
      - name: Score the base branch
        run: |
          node base/triage.js tickets.jsonl > base.jsonl
          tracegrade eval:run base.jsonl --output baseline.json
      - name: Score the pull request
        run: |
          node triage.js tickets.jsonl > candidate.jsonl
          tracegrade eval:run candidate.jsonl --baseline baseline.json --min right_team=0.8 --junit report/gates.xml --markdown report/summary.md
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('report/summary.md') != '' }}
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: evaluation
          path: report
