# In $PROFILE: yuan completion --shell powershell | Out-String | Invoke-Expression
Register-ArgumentCompleter -Native -CommandName yuan -ScriptBlock {
    param($current, $command, $cursor)
    $before = @($command.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
    $arguments = @('completion', '--shell', 'powershell', "--current=$current", '--') + @($before | Select-Object -Skip 1)
    & $before[0] $arguments 2>$null | ForEach-Object {
        $quoted = "'" + [System.Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($_) + "'"
        $text = if ($_ -match '^[\w./:=+-]+$') { $_ } else { $quoted }
        [System.Management.Automation.CompletionResult]::new($text, $_, 'ParameterValue', $_)
    }
}
