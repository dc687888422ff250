# Installs yuan @VERSION@ for this user, and its skill for the agent hosts that are present.
# For Windows PowerShell 5.1 and later. This file is ASCII, so it reads the same under every code page.
#
#   YUAN_INSTALL_DIR       where it goes (default: .local\bin in the user's folder)
#   YUAN_NO_MODIFY_PATH=1  leave the user's PATH alone
#   YUAN_UPDATE_URL        a mirror of the release address

# PowerShell reads up to the closing brace before it runs anything, so a cut download runs nothing.
& {
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'

    $address = if ($env:YUAN_UPDATE_URL) { $env:YUAN_UPDATE_URL.TrimEnd('/') } else { '@URL@' }
    $checksums = ConvertFrom-StringData ('@CHECKSUMS@' -replace ' ', "`n")
    # Empty where the release has no settings file.
    $settingsChecksum = '@SETTINGS_CHECKSUM@'
    $folder = if ($env:YUAN_INSTALL_DIR) { $env:YUAN_INSTALL_DIR } else { [IO.Path]::Combine($HOME, '.local', 'bin') }
    $folder = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($folder)

    $system = if ($IsLinux) { 'linux' } elseif ($IsMacOS) { 'darwin' } else { 'windows' }
    $suffix = if ($system -eq 'windows') { '.exe' } else { '' }
    # The process's own variable says AMD64 under emulation, and x86 in a 32-bit shell.
    $machine = if ($system -ne 'windows') { uname -m } else {
        (Get-ItemProperty 'HKLM:\SYSTEM\CurrentControlSet\Control\Session Manager\Environment').PROCESSOR_ARCHITECTURE
    }
    $target = "$system-" + ($machine.ToLowerInvariant() -replace 'x86_64', 'amd64' -replace 'aarch64', 'arm64')
    if (-not $checksums[$target]) { throw "yuan was not installed: this release has no build for $target" }

    function Save-Checked($name, $path, $checksum) {
        $url = "$address/v@VERSION@/$name"
        $bytes = (Invoke-WebRequest -UseBasicParsing -Uri $url).RawContentStream.ToArray()
        $found = [BitConverter]::ToString([Security.Cryptography.SHA256]::Create().ComputeHash($bytes)) -replace '-'
        if ($found -ne $checksum) { throw "$url does not have the published checksum" }
        [IO.File]::WriteAllBytes($path, $bytes)
    }

    $program = Join-Path $folder "yuan$suffix"
    $settings = Join-Path $folder 'yuan.settings'
    # Under this name, `yuan upgrade` clears away an old binary that is still running now.
    $stem = Join-Path $folder ".yuan-upgrade-$([Guid]::NewGuid())"
    $new = "$stem$suffix"
    try {
        [void][IO.Directory]::CreateDirectory($folder)
        if ([Net.ServicePointManager]::SecurityProtocol -ne 0) {
            [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 3072 # TLS 1.2
        }
        Save-Checked "yuan-$target$suffix" $new $checksums[$target]
        if ($settingsChecksum) { Save-Checked 'yuan.settings' "$stem.settings" $settingsChecksum }
        if ($system -ne 'windows') { chmod 755 $new }
        & $new --version | Out-Null
        if ($LASTEXITCODE -ne 0) { throw 'the binary does not run on this machine' }

        # A running file can be renamed, but neither replaced nor deleted.
        $replaces = [IO.File]::Exists($program)
        if ($replaces) { [IO.File]::Move($program, "$new.old") }
        try { [IO.File]::Move($new, $program) } catch {
            if ($replaces) { [IO.File]::Move("$new.old", $program) }
            throw
        }
        Remove-Item -LiteralPath "$new.old" -Force -ErrorAction SilentlyContinue
        if (-not $settingsChecksum) { [IO.File]::Delete($settings) }
        elseif ([IO.File]::Exists($settings)) { [IO.File]::Replace("$stem.settings", $settings, [NullString]::Value) }
        else { [IO.File]::Move("$stem.settings", $settings) }
    } catch {
        throw "yuan was not installed: $_"
    } finally {
        Remove-Item -LiteralPath $new, "$stem.settings" -Force -ErrorAction SilentlyContinue
    }
    "Installed yuan @VERSION@ as $program"

    if ($system -eq 'windows' -and -not $env:YUAN_NO_MODIFY_PATH) {
        # Through the registry, since [Environment] would expand the %VARIABLES% in the user's PATH for good.
        $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
        $path = $key.GetValue('Path', '', 'DoNotExpandEnvironmentNames')
        if ([Environment]::ExpandEnvironmentVariables($path).Split(';') -notcontains $folder) {
            $key.SetValue('Path', "$folder;$path".TrimEnd(';'), 'ExpandString')
            # Any change made this way tells running programs to read the environment again.
            [Environment]::SetEnvironmentVariable('YUAN_INSTALLING', '1', 'User')
            [Environment]::SetEnvironmentVariable('YUAN_INSTALLING', [NullString]::Value, 'User')
            "Added it to the user's PATH"
        }
        $key.Close()
    }

    $skills = & $program skills install --ascii
    if ($LASTEXITCODE -ne 0) { 'The skill was not installed.' } else {
        ($skills | ConvertFrom-Json).data | ForEach-Object { "Skill $($_.state): $($_.path)" }
    }

    $yuan = 'yuan'
    if ((Get-Command yuan -ErrorAction SilentlyContinue).Source -ne $program) {
        $yuan = "& '" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($program) + "'"
        'This shell does not find it by name yet, so use its full path.'
    }
    'Next:'
    "  $yuan skills install"
    "  $yuan auth status"
}
