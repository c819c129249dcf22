# Save as .github/workflows/regression-checks.yml, and fill in the four values under `env`.
name: Regression checks

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # Where pip finds lmdiag-steps: a Git URL with a commit, or a path in this repository.
  LMDIAG_SOURCE: git+https://example.org/lmdiag-steps.git@COMMIT
  STUDY: study.yaml
  RESULTS: results/study
  BASELINE: baseline.json

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install
        run: python -m pip install "$LMDIAG_SOURCE"

      # The cache holds a copy of the data, and the results hold its ids and residuals. Whoever can open a pull
      # request can read both. If you add a step that fetches data which they may not see, read docs/ci.md first.
      - uses: actions/cache/restore@v4
        with:
          path: |
            .lmdiag
            ${{ env.RESULTS }}
          key: lmdiag-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: lmdiag-

      - name: Run the study
        run: lmdiag run "$STUDY"

      # The later steps run after a tripped gate too, but never on restored results that this run did not renew.
      - name: Verify the results
        id: verify
        if: ${{ !cancelled() }}
        run: lmdiag verify "$RESULTS" --study "$STUDY"

      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.verify.outcome == 'success' }}
        with:
          path: |
            .lmdiag
            ${{ env.RESULTS }}
          key: lmdiag-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Show the summary, and compare with the baseline
        if: ${{ !cancelled() && steps.verify.outcome == 'success' }}
        shell: bash
        run: |
          cat "$RESULTS/summary.md" >> "$GITHUB_STEP_SUMMARY"
          lmdiag diff "$BASELINE" "$RESULTS" --markdown | tee -a "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.verify.outcome == 'success' }}
        with:
          name: regression-checks
          path: ${{ env.RESULTS }}
          retention-days: 14
