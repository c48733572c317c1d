name: Windows

on: [push, pull_request]

permissions:
  contents: read

jobs:
  native:
    runs-on: windows-latest
    timeout-minutes: 90
    env:
      CMAKE_POLICY_VERSION_MINIMUM: "3.5"
    steps:
      - uses: actions/checkout@v4
      - name: Install the Vulkan SDK, its loader and a software driver
        uses: jakoch/install-vulkan-sdk-action@v1
        with:
          install_runtime: true
          install_lavapipe: true
      - name: Lint
        run: cargo clippy --locked --workspace --all-targets -- -D warnings
      - name: Test the libraries
        # The tests of the program itself drive it under X11.
        run: cargo test --locked --workspace --exclude longshot-tests
      - name: Build and look at the machine
        run: scripts/run.ps1 doctor
      - name: Render under validation
        run: scripts/run.ps1 render demo --validate --size 640x360 -o demo.png
      - uses: actions/upload-artifact@v4
        with:
          name: longshot-windows
          path: |
            target/release/longshot.exe
            demo.png
