#!/usr/bin/env bash
# A table gives the same densities however it was saved.
# shellcheck source=examples/estimate/tests/tables.sh
source "$(dirname "$0")/tables.sh"

tr , ';' <clean.csv | same
tr , '\t' <clean.csv | same
tr , ' ' <clean.csv | same --separator ' '
tr ,. ';,' <clean.csv | same --decimal-comma
tr , '|' <clean.csv | same
{ echo 'sep=:' && tr , : <clean.csv; } | same
tr '\n' '\r' <clean.csv | same
awk '{ print $0 "\r" }' clean.csv | same
printf %s "$(cat clean.csv)" | same
{ printf '\xEF\xBB\xBF' && cat clean.csv; } | same -c ERUPTIONS,Waiting
{ printf '# exported today\nsep=,\n\n' && cat clean.csv; } | same
{ printf 'The "Old Faithful" geyser\n,\n' && cat clean.csv; } | same --skip 1
sed -E 's/[^,]+/"&"/g' clean.csv | same
sed '2,$s/,/ , +/; s/$/,/' clean.csv | same
awk -F, '{ print $2 "," $1 }' clean.csv | same -c eruptions -c waiting
sed '1s/.*/1990,wait/' clean.csv | same --header

sed 1d clean.csv | same
says "no header"
awk '{ print (NR == 1 ? "" : NR) "," $0 ",\"a, b\"" }' clean.csv | same
says 'no numbers: "column_1", "a, b"'
awk '{ print } NR == 5 { print ""; print " , " } END { print "" }' clean.csv | same
says "3 empty row(s)"
awk '{ print } NR == 5 { print "NA,1"; print "2,"; print "nan,#N/A" }' clean.csv | same
says "3 row(s) left out for missing values, the first on line 6"
equal "$(sed -n 6,8p actual.csv | tr -d '\n')" ,,,,,,,,,

# Decimal commas need no flag.
tr ,. ';,' <clean.csv | same
says "commas in numbers taken as decimal marks"
says 'cells split at ";"'
tr ,. '\t,' <clean.csv | same
sed -E 's/([0-9]+)\.([0-9]+)/"\1,\2"/' clean.csv >quoted.csv
same <quoted.csv
same --decimal-comma <quoted.csv

# Text that holds another separator does not mislead.
sed '1s/$/,tags/; 2,$s/$/,a;3/' clean.csv | same
tr , ';' <clean.csv | sed '1s/$/;ids/; 2,$s/$/;1,2,3,4/' | same

# Nor do stray quotes, labels and dates in a column that is not used.
for text in '5" disk' '"5" disk"' '"big" disk' 'S1' '1st' '2024-01-31' '12:30' '#1' '12 Main Street'; do
  sed "1s/^/item,/; 2,\$s/^/$text,/" clean.csv | same
  sed "1s/\$/,item/; 2,\$s/\$/,$text/" clean.csv | same
done
sed '1s/$/,item/; 2s/$/,"two\nlines"/; 3,$s/$/,/' clean.csv | same
says "lines 2 to 3 taken as one row"

# Nor does what lies above the header.
for title in 'Geyser' 'Geyser,\n,' 'The "Old Faithful" geyser' '"Old Faithful" geyser' 'Geyser; 1990' \
  'Geyser\nWyoming' 'Geyser, Wyoming, 1990' 'Geyser, Wyoming\n' '"Two\nlines"'; do
  { printf '%b\n' "$title" && cat clean.csv; } | same -c eruptions,waiting
  says "taken as the header, and the text above it as a title"
done
{ echo 'Geyser, Wyoming' && tr ,. ';,' <clean.csv | sed '1s/;/, min;/'; } | same
{ printf 'Log\nYear,1990\nPlace,Times,\n' && sed 's/^/site,/' clean.csv; } | same
says "line 4 taken as the header"
awk '{ print (NR == 1 ? "#" : NR) "," $0 }' clean.csv | same -c eruptions,waiting
quick <(echo Geyser && cat clean.csv) -o piped.csv
equal "$(cat piped.csv)" "$(cat expected.csv)"

# Totals are not data.
totals() {
  awk -F, -v label="$1" '{ print "site," $0; x += $1; y += $2 } END { print label "," x "," y }' clean.csv
}
totals Total | same
says "line 41 left out: it is the total"
for label in Gesamt ''; do
  totals "$label" | same --totals
  says "line 41 left out: it is the total"
  refuses 'line 41 is the sum of the rows above. Pass --totals' variant.csv
done
same --totals <clean.csv
reads 'x\n1\n1\n1\n1\n1\n5\n' '1 1 1 1 1 5' --no-totals
reads 'name,x\na,1\nb,2\nSum,3\n' '1 2 3' --no-totals

reads 'x\n1\n2\n3\n' '1 2 3'
reads 'name,x\na,1\nb,2\nTOTAL:,3\nMean,1.5\n' '1 2 1.5'
says 'line 5 ("Mean") taken as data'
reads 'x\n"-1,234.5"\n"12,345,678.0"\n2\n' '-1234.5 12345678 2'
reads 'x;y\n1.234,5;1\n1\xC2\xA0234,5;2\n' '1234.5 1234.5'
reads 'x,y\n"1,234",0.5\n12,1\n' '1234 12' --decimal-point
reads 'x;y\n1.234;1\n987,5;2\n' '1234 987.5' --decimal-comma
reads 'x,y\n1 414.400,1\n2,3\n' '1414.4 2'
reads 'x\n1 414.400\n2\n' '1414.4 2' --separator ,
reads 'x\n"1,234"\n12\n' '1234 12' --decimal-point
reads 'x\n1,234\n12\n' '1.234 12' --decimal-comma
reads 'x;y\n1.234;1\n12;2\n' '1.234 12'
says 'points taken as decimal marks'
reads 'x;y\n1.234;1\n12;2\n' '1234 12' --decimal-comma

# Rows keep their order and their lines across the blocks that are read and written.
seq 40000 | sed 's/$/\r/' >long.csv
quick long.csv -b 100 -o actual.csv
equal "$(sed 1d actual.csv | cut -d, -f1)" "$(seq 40000)"
echo x >>long.csv
refuses 'line 40001, column 1' long.csv
