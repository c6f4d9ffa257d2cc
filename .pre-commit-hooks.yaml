# `python` has maturin build the binary from Cargo.lock. `rust` would take the newest of every dependency instead.
# pre-commit hands `additional_dependencies` to pip, and that is the one way to pick the profile that builds quickly.
- id: teamplan-check
  name: teamplan check
  description: Check the staged team plans, and every plan when the config, a pattern or an agent is staged.
  # It always runs, since only teamplan knows where the patterns are kept. A plan may be a link, which is no `file`.
  entry: teamplan check --staged --pre-commit
  language: python
  additional_dependencies: [--config-settings=build-args=--profile=hook]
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
  additional_dependencies: [--config-settings=build-args=--profile=hook]
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
