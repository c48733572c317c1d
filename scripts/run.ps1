# Builds Longshot on Windows and runs it with the given arguments. It names what is missing, and installs nothing.
$ErrorActionPreference = 'Stop'
$root = Split-Path -Parent $PSScriptRoot

$vswhere = Join-Path ${env:ProgramFiles(x86)} 'Microsoft Visual Studio\Installer\vswhere.exe'
$missing = @()
if (-not (Get-Command cargo -ErrorAction SilentlyContinue)) { $missing += 'winget install Rustlang.Rustup' }
if (-not (Get-Command cmake -ErrorAction SilentlyContinue)) { $missing += 'winget install Kitware.CMake' }
if (-not ($env:VULKAN_SDK -or $env:SHADERC_LIB_DIR)) { $missing += 'winget install KhronosGroup.VulkanSDK' }
if (-not (Test-Path $vswhere)) {
    $missing += 'winget install Microsoft.VisualStudio.2022.BuildTools --override "--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended"'
}
if ($missing) {
    [Console]::Error.WriteLine("Longshot needs more tools. Run these, then open a new terminal:`n  " + ($missing -join "`n  "))
    exit 1
}

# The bundled SDL names a CMake older than CMake 4 accepts.
$env:CMAKE_POLICY_VERSION_MINIMUM = '3.5'
Push-Location $root
try { cargo build --release --locked -p longshot } finally { Pop-Location }
if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }

$target = if ($env:CARGO_TARGET_DIR) { $env:CARGO_TARGET_DIR } else { Join-Path $root 'target' }
& (Join-Path $target 'release\longshot.exe') @args
exit $LASTEXITCODE
