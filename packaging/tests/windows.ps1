# On Windows PowerShell 5.1 under code page 936: install, Chinese text both ways, and upgrade with the daemon running.
# It expects versions 1.0.0 and 1.1.0 at $Address, and changes the user's PATH. This file is ASCII on purpose.
param([Parameter(Mandatory)] [string] $Address)
$ErrorActionPreference = 'Stop'

function Expect($found, $wanted) {
    if ($found -cne $wanted) { throw "'$found' is not '$wanted'" }
}

Expect $PSVersionTable.PSVersion.Major 5
[Console]::OutputEncoding = [Text.Encoding]::GetEncoding(936)
Invoke-RestMethod "$Address/v1.0.0/install.ps1" | Invoke-Expression
$folder = Join-Path $HOME '.local\bin'
Expect ([Environment]::GetEnvironmentVariable('Path', 'User').Split(';')[0]) $folder
$yuan = Join-Path $folder 'yuan.exe'

$name = [regex]::Unescape('\u5f20\u4e09')
Expect (& $yuan demo org users get "name:$name" | ConvertFrom-Json).data.name $name
@{ name = $name } | ConvertTo-Json | Out-File body.json
Expect (& $yuan demo org users create --file body.json --dry-run | ConvertFrom-Json).data.request.body.name $name
& $yuan demo org users get "name:$name" --out user.csv | Out-Null
Expect (Import-Csv user.csv -Encoding UTF8).name $name

& $yuan job list | Out-Null
Expect (& $yuan daemon status | ConvertFrom-Json).data.version '1.0.0'
Expect (& $yuan upgrade | ConvertFrom-Json).data.current '1.1.0'
Expect (& $yuan daemon status | ConvertFrom-Json).data.version '1.1.0'
& $yuan daemon stop
