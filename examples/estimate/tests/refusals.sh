#!/usr/bin/env bash
# Bad input is named by its cause and place.
# shellcheck source=examples/estimate/tests/tables.sh
source "$(dirname "$0")/tables.sh"

table 'x,y\r\n1,2\r\n\r\n3,abc\r\n' 'line 4, column 2 ("y"): "abc" is not a number'
table 'x,note\n1,"two\nlines"\n2x,ok\n' 'line 4, column 1 ("x"): "2x"'
table 'x\n1\n1e999\n' 'line 3, column 1 ("x"): "1e999" is not finite'
table 'x,w\n1,1\n2,-1\n' 'line 3, column 2 ("w"): "-1" is negative' -w w
table 'x;y\n1,500;2\n2,500;3\n' 'pass --decimal-comma; if it separates thousands, --decimal-point'
table 'x;y\n1,5;2\n2,5;3\n2.5;4\n' 'line 4, column 1 ("x"): "2.5" has a decimal point, but the table'
table 'x;y\n1.5;2\n1,234;3\n' '"1,234" has a comma. If it is a decimal mark'
table 'x,y\n"1,234",0.5\n' 'if it separates thousands, --decimal-point'
table 'x\n1.5\n"1,23.4"\n' '"1,23.4" is not a number'
table 'x;y\n1,5;2\n1.234;3\n' 'if it separates thousands, --decimal-comma'
table 'x\n1,5\n' 'pass --skip 1. If a number was split, pass --decimal-comma'
table 'x,y\n1,2\n3\n' 'line 3 has 1 cell(s)'
table 'Title,\n,\nx,y\n1,2\n' 'pass --skip 2' --skip 0
table 'x,y\nmin,kg\n1,2\n' 'if it holds units, remove it'
table 'x,y\n1,2\n\na,b,c\n1,2,3\n' 'line 4 has 3 cell(s)'
table 'Title\n1;2\n' 'if line 1 is a title, pass --skip 1'
table '1,2,setosa\n' 'Pass --header'
table 'x,y\n1,"2\n3,4\n' 'line 2, column 2: a quote'
table 'x,y\n1,"a\n2,"b"\n3,c"\n' 'line 2, column 2: a quote'
table 'x,y\n"1,2\n3,4\n' 'line 2, column 1: a quote'
table 'x:y\n1:2\n' '--separator'
table '\xFF\xFEx\0\n\0' 'not UTF-8'
table '' 'no rows of data'
table 'x,y\n' 'no rows of data'
table 'x,y\n1,\n,2\n' 'every row has a missing value'
table 'x,x\n1,2\n' '2 columns named "x"' -c x
table 'x,y\n1,7\n2,7\n4,7\n8,7\n' 'column "y" has the one value 7'
table "$(seq -s, 5000)" 'the limit is 4096'
table "x,y\n$(seq -f '%g,' 1000)\n1,2\n" 'line 1002, column 2 ("y"): "2" is the column'

# A column of quantities is not quietly left out.
# shellcheck disable=SC2016
for text in 12% '$5' '-$1,200.50' '5,00 €' £3 'USD 5' '3 kg' 3kg 1.5D+00 20°C '(7)' '<0.1' −2.5; do
  table "x;y\n1;$text\n2;$text\n" "line 2, column 2 (\"y\"): \"$text\" has a unit or a symbol"
done
table 'x,y\n1,free\n2,5%\n' 'line 2, column 2 ("y")'

refuses 'cannot read absent.csv' absent.csv
refuses 'Is a directory' .
refuses 'Line 1 names "eruptions", "waiting"' faithful.csv -c wait
refuses 'chosen twice' faithful.csv -c waiting -w 2
refuses 'at most 20000000' faithful.csv --grid 100000
refuses '3 values for 2 column(s)' faithful.csv --bandwidth 1,2,3
refuses 'one or two columns' "$data/quakes.csv" --plot quakes.png
printf '1\n2\n' >at.csv
refuses 'has 1 column(s) of numbers, but the estimate has 2' faithful.csv --at at.csv
