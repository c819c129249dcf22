# Save as .gitlab-ci.yml, and fill in the four values under `variables`.
regression-checks:
  image: python:3.12
  variables:
    # Where pip finds lmdiag-steps: a Git URL with a commit, or a path in this repository.
    LMDIAG_SOURCE: git+https://example.org/lmdiag-steps.git@COMMIT
    STUDY: study.yaml
    RESULTS: results/study
    BASELINE: baseline.json
  # The cache holds a copy of the data, and the results hold its ids and residuals. If you add a step that
  # fetches data which not every member of the project may see, read docs/ci.md first.
  cache:
    key: lmdiag-$CI_COMMIT_REF_SLUG
    fallback_keys:
      - lmdiag-$CI_DEFAULT_BRANCH
    paths:
      - .lmdiag
      - $RESULTS
    when: always
  before_script:
    - python -m pip install "$LMDIAG_SOURCE"
  script:
    # A tripped gate fails the job at its end, once the reports are in place.
    - failed=0
    - lmdiag run "$STUDY" || failed=1
    # Restored results that this run did not renew are never shown.
    - lmdiag verify "$RESULTS" --study "$STUDY"
    - cp -R "$RESULTS" regression-checks
    - lmdiag diff "$BASELINE" "$RESULTS" || failed=1
    - exit "$failed"
  artifacts:
    when: always
    access: developer
    expire_in: 2 weeks
    paths:
      - regression-checks
    reports:
      junit: regression-checks/junit.xml
