sheet.unreadable:
  en: "Cannot read %{path}: %{cause}"
  zh: "无法读取 %{path}：%{cause}"
sheet.not_xlsx:
  en: "The file is not an XLSX workbook, or it has a password. Save it as .xlsx without a password, or as CSV."
  zh: "该文件不是 XLSX 工作簿，或设有密码。请另存为不带密码的 .xlsx 或 CSV。"
sheet.damaged:
  en: "The workbook %{path} cannot be read (%{cause}). Open it and save it again as .xlsx."
  zh: "无法读取工作簿 %{path}（%{cause}）。请打开后重新保存为 .xlsx。"
sheet.malformed:
  en: "The workbook %{path} is damaged. Open it and save it again as .xlsx."
  zh: "工作簿 %{path} 已损坏。请打开后重新保存为 .xlsx。"
sheet.not_text:
  en: "Line %{line} of the file is not %{encoding} text."
  zh: "文件第 %{line} 行不是 %{encoding} 文本。"
sheet.hint_encoding:
  en: "Name the file's encoding with --batch-encoding: gb18030 for CSV from Chinese Excel or WPS, or big5, windows-1252, utf-16le. Or save it as CSV UTF-8."
  zh: "请用 --batch-encoding 指定编码：中文版 Excel 或 WPS 保存的 CSV 用 gb18030，其他如 big5、windows-1252、utf-16le；也可另存为 CSV UTF-8。"
sheet.unknown_encoding:
  en: "%{encoding} is not a known encoding. Examples: gb18030, big5, windows-1252, utf-16le."
  zh: "%{encoding} 不是已知的编码。示例：gb18030、big5、windows-1252、utf-16le。"
sheet.has_no_sheets:
  en: "--batch-sheet is for XLSX files, and this is a text file."
  zh: "--batch-sheet 只用于 XLSX 文件，而这是文本文件。"
sheet.no_such_sheet:
  en: "The workbook has no sheet %{sheet}. It has: %{sheets}"
  zh: "工作簿中没有工作表 %{sheet}。现有：%{sheets}"
sheet.which_sheet:
  en: "Several sheets could be meant: %{sheets}. Choose one with --batch-sheet."
  zh: "有多个工作表可选：%{sheets}。请用 --batch-sheet 指定一个。"
sheet.other_sheets:
  en: "Read the sheet %{sheet}. Not read: %{others}"
  zh: "已读取工作表 %{sheet}。未读取：%{others}"
sheet.no_rows:
  en: "The file has no rows to send. It needs a row of headings and at least one row below it."
  zh: "文件中没有可发送的行。需要一行表头，且其下至少有一行数据。"
sheet.too_big:
  en: "The file holds more than %{limit} when unpacked."
  zh: "文件解压后超过 %{limit}。"
sheet.too_long:
  en: "The file has more than %{limit} rows."
  zh: "文件超过 %{limit} 行。"
sheet.too_wide:
  en: "There are more than %{limit} columns."
  zh: "列数超过 %{limit}。"
sheet.hint_split:
  en: "Split the file, and run each part as a batch."
  zh: "请拆分文件，分批执行。"
sheet.hint_narrow:
  en: "Keep fewer fields with --fields, or write a .jsonl file, which has no such limit."
  zh: "请用 --fields 减少字段，或改为输出没有此限制的 .jsonl 文件。"
sheet.open_quote:
  en: "Row %{row} has a cell whose opening quote is not closed where the cell ends. Inside a quoted cell, a quote is written twice."
  zh: "第 %{row} 行有单元格以引号开头，却没有在单元格末尾闭合。带引号的单元格内，引号要连写两次。"
sheet.not_json_line:
  en: "Line %{line} is not one JSON object: %{cause}"
  zh: "第 %{line} 行不是一个 JSON 对象：%{cause}"
sheet.hint_json_lines:
  en: "JSON Lines has one whole object on each line, with no commas or brackets around them, as --output jsonl prints it."
  zh: "JSON Lines 每行是一个完整的对象，行间没有逗号，外层没有方括号，与 --output jsonl 的输出相同。"
sheet.repeated_key:
  en: "Line %{line} has the key %{key} twice."
  zh: "第 %{line} 行的键 %{key} 出现了两次。"
sheet.title_skipped:
  en: "Row %{row} (%{text}) is above the headings, and was not imported."
  zh: "第 %{row} 行（%{text}）位于表头之上，未导入。"
sheet.row_skipped:
  en: "Row %{row} (%{text}) is a total, a note or the headings again, and was not imported."
  zh: "第 %{row} 行（%{text}）是合计、附注或重复的表头，未导入。"
sheet.more_skipped:
  en: "%{count} more such rows were not imported."
  zh: "另有 %{count} 行同类内容未导入。"
sheet.column_wins:
  en: "The column %{column} is used in place of the %{flag} on the command line, except where its cell is blank."
  zh: "“%{column}”列优先于命令行上的 %{flag}，单元格为空时除外。"
sheet.unmatched:
  en: "These columns fill no argument or flag: %{columns}. Use --batch-map COLUMN=FLAG to send a column, or --batch-ignore COLUMN to leave it out."
  zh: "以下列没有对应的参数或选项：%{columns}。用 --batch-map COLUMN=FLAG 指定对应关系，或用 --batch-ignore COLUMN 忽略该列。"
sheet.hint_unmatched:
  en: "Flags that no column fills yet: %{flags}"
  zh: "尚无对应列的选项：%{flags}"
sheet.hint_all_filled:
  en: "Every argument and flag of this command already has a column."
  zh: "此命令的每个参数和选项都已有对应的列。"
sheet.no_such_flag:
  en: "--batch-map names %{flag}, which this command does not have. It has: %{flags}"
  zh: "--batch-map 指定的 %{flag} 不是此命令的选项。可用：%{flags}"
sheet.no_such_column:
  en: "The file has no column %{column}. It has: %{columns}"
  zh: "文件中没有“%{column}”列。现有：%{columns}"
sheet.no_column_for:
  en: "No column gives the argument %{flag}. Add one, or name it with --batch-map COLUMN=%{flag}."
  zh: "没有哪一列提供参数 %{flag}。请添加该列，或用 --batch-map COLUMN=%{flag} 指定。"
sheet.nothing_to_send:
  en: "Every column is ignored, so the rows have nothing to send."
  zh: "所有列都被忽略，没有可发送的内容。"
sheet.formula_failed:
  en: "%{column} holds %{value}, the result of a formula that failed."
  zh: "“%{column}”的值是 %{value}，这是公式出错的结果。"
sheet.lost_digits:
  en: "%{column} holds %{value}: the spreadsheet took a long ID for a number and lost its last digits. Format the column as text and enter it again."
  zh: "“%{column}”的值是 %{value}：表格软件把长编号当作数字，末尾几位已丢失。请将该列设为文本格式后重新输入。"
sheet.not_number:
  en: "%{column} holds %{value}, which is not a number."
  zh: "“%{column}”的值 %{value} 不是数字。"
sheet.ambiguous_number:
  en: "%{column} holds %{value}, which could be %{one} or %{other}: the file does not show whether the mark separates thousands or decimals. Write it without a thousands separator, or with a number of decimals other than three."
  zh: "“%{column}”的值 %{value} 可能是 %{one}，也可能是 %{other}：无法从文件判断该符号是千位分隔符还是小数点。请去掉千位分隔符，或不要恰好写三位小数。"
sheet.not_date:
  en: "%{column} holds %{value}, which is not a date. Write it as 2026-01-05, or format the cell as a date."
  zh: "“%{column}”的值 %{value} 不是日期。请写成 2026-01-05 的形式，或将单元格设为日期格式。"
sheet.ambiguous_date:
  en: "%{column} holds %{value}, which could be %{one} or %{other}: the file's other dates do not settle whether the day or the month comes first. Write the year first."
  zh: "“%{column}”的值 %{value} 可能是 %{one}，也可能是 %{other}：无法从文件中的其他日期判断是日在前还是月在前。请把年份写在最前面。"
sheet.short_year:
  en: "%{column} holds %{value}, which has no four-digit year, so its century and order are unclear. Write it as 2026-01-05."
  zh: "“%{column}”的值 %{value} 没有四位数的年份，无法确定世纪和年月日顺序。请写成 2026-01-05 的形式。"
sheet.conflict:
  en: "%{column} and another column give the same field both a value and fields of its own."
  zh: "“%{column}”与另一列冲突：同一字段既有值，又有下级字段。"
sheet.bad_secret:
  en: "%{column} holds a value that cannot be read. It is secret, so it is not shown."
  zh: "“%{column}”的值无法读取。该值是机密，不予显示。"
sheet.xlsx_rows:
  en: "There are %{rows} rows, and an XLSX sheet holds %{limit}."
  zh: "共有 %{rows} 行，而 XLSX 工作表最多容纳 %{limit} 行。"
sheet.xlsx_cell:
  en: "Row %{row} of %{column} is longer than the %{limit} characters that an XLSX cell holds."
  zh: "“%{column}”列第 %{row} 行超过了 XLSX 单元格 %{limit} 个字符的上限。"
sheet.xlsx_refused:
  en: "The result does not fit in an XLSX file: %{cause}"
  zh: "结果无法写入 XLSX 文件：%{cause}"
sheet.day_count:
  en: "%{column} holds %{value}, which looks like a date shown as a count of days. Format the column as dates, and save it again."
  zh: "“%{column}”的值 %{value} 像是以天数显示的日期。请将该列设为日期格式后重新保存。"
sheet.nul:
  en: "Line %{line} of the file holds a NUL character. Remove it, unless the file is UTF-16 and needs its encoding named."
  zh: "文件第 %{line} 行含有 NUL 字符。请将其删除；若文件是 UTF-16，则需指定编码。"
sheet.rows_out_of_order:
  en: "The workbook stores row %{row} after a later row. Open it and save it again as .xlsx."
  zh: "工作簿中第 %{row} 行存放在其后的行之后。请打开后重新保存为 .xlsx。"
sheet.hollow_rows:
  en: "Rows with values only in ignored columns were not imported: %{count}."
  zh: "有 %{count} 行只在被忽略的列中有值，未导入。"
sheet.uncalculated:
  en: "%{column} holds a formula with no saved result. Write its value, or open the workbook in Excel or WPS and save it."
  zh: "“%{column}”是没有保存计算结果的公式。请直接填写数值，或用 Excel、WPS 打开后重新保存。"
sheet.read_only:
  en: "Not sent, since this command cannot set them: the columns %{columns}."
  zh: "以下列无法由此命令设置，未发送：%{columns}。"
