# Copy this to .github/workflows/ in the repository of your model. It audits the model of a pull
# request and that of its base on the same sample, and fails if the new one is surely worse.
name: Audit the model
on:
  pull_request:
    paths: [model/**]
permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with: {path: new, lfs: true}
      - uses: actions/checkout@v4
        with: {path: old, lfs: true, ref: "${{ github.event.pull_request.base.sha }}"}
      # Set the variable DRIVEL_REPOSITORY to your copy of drivel, as OWNER/NAME.
      # If that is private, put a token that can read it in the secret DRIVEL_REPOSITORY_TOKEN.
      - uses: actions/checkout@v4
        with:
          path: drivel
          repository: ${{ vars.DRIVEL_REPOSITORY }}
          token: ${{ secrets.DRIVEL_REPOSITORY_TOKEN || github.token }}
          persist-credentials: false
      - uses: actions/setup-go@v5
        with: {go-version-file: drivel/go.mod, cache-dependency-path: drivel/go.sum}
      - run: go -C drivel install ./cmd/drivel

      # Without --train, a backdoor in the training set may go unseen.
      - name: Audit both models
        run: |
          drivel audit new/data/test.jsonl --train old/data/train.jsonl --model old/model --output out/old
          drivel audit new/data/test.jsonl --train new/data/train.jsonl --model new/model --baseline out/old --output out/new
          drivel report out/old out/new --output report.html
      - name: Gate
        run: |
          drivel check out/new --baseline out/old --min accuracy=0.7 --junit check.xml --markdown check.md
      - name: Show the checks
        if: ${{ !cancelled() && hashFiles('check.md') != '' }}
        run: cat check.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: drivel
          path: |
            report.html
            check.xml
