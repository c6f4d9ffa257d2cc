# `python` has maturin build the binary from Cargo.lock. `rust` would take the newest of every dependency instead.
- id: teamplan-check
  name: teamplan check
  description: Check the staged team plans, and every plan when the config, a pattern or an agent is staged.
  # It always runs, since only teamplan knows where the patterns are kept. A plan may be a link, which is no `file`.
  entry: teamplan check --staged --pre-commit
  language: python
  files: \.team\.ya?ml$
  types: []
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: teamplan-audit
  name: teamplan audit
  description: Hold the staged files to a plan. Give it `args`, such as `[login.team.yaml, --teammate, api]`.
  entry: teamplan audit --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
