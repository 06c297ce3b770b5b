#!/usr/bin/env bash
# Files as samplers, NumPy, R and pandas write them give the clean table's densities.
# shellcheck source=examples/estimate/tests/tables.sh
source "$(dirname "$0")/tables.sh"

# Stan has comments above and below the header, and at the end.
{
  seq -f '# option = %g (Default)' 1200
  head -n 1 clean.csv
  printf '# Adaptation terminated\n# file = "a\n#Step size = 0.8\n# 0.5, 0.25\n'
  sed 1d clean.csv
  printf '# \n#  Elapsed Time: 0.01 seconds (Warm-up)\n#\n'
} | same
names eruptions,waiting
reads 'lp__\n# 1\n2\n# 3\n4\n' '2 4'

# A value that starts with "#" is no comment.
reads 'colour,x\n#ff0000,1\n#00ff00,2\n' '1 2'
table 'x,y\n1,2\n#DIV/0!,3\n' '"#DIV/0!" is not a number'

# The names may be in a comment.
for mark in '#' '# ' '## ' '# Old Faithful\n# '; do
  for separator in ',' ';' '\t' ' '; do
    sed "1s/^/$mark/" clean.csv | tr , "$separator" | same
    names eruptions,waiting
  done
done
refuses 'the names may be on line 2 or 3' variant.csv --header
reads '# x,y\nNA,NA\n1,2\n' 1
names x,y
reads '# x\n1\n2\n' '1 2'
names x
reads '# exported today\n1\n2\n' '1 2'
names column_1

# Cobaya and GetDist align their columns.
aligned() { awk -F, '{ printf "%16s %15s \n", $1, $2 }' clean.csv; }
aligned | same
aligned | same --separator space
aligned | sed '1s/ /#/' | same -c eruptions,waiting
aligned | tr . , | same
{ echo 'Eruptions of Old Faithful' && aligned; } | same -c eruptions,waiting
sed '1s/,/ /; s/,/\t/' clean.csv | same
awk -F, 'NR > 1 { printf "  %.7E  %.7E\n", $1, $2 }' clean.csv | same
table 'x y\n1 2\n3\n' 'line 3 has 1 cell(s)'

# A space between digits splits columns, unless the table has another separator.
reads '1 414.400\n2 100.250\n' '1 2'
equal "$(cell actual.csv 2 2)" 414.4
reads 'Body mass\n3.5\n4\n' '3.5 4'
table 'x\n1 414.400\n2 100.250\n' '--separator; if each row starts with a label, --row-names'
table 'x\n999.5\n998\n1 414.400\n' '"1 414.400" may be one number or two'
table '3,6 179\n1,8 154\n' '"6 179" may be one number or two'

# R's write.table has no name above its row names.
labelled() { awk -F, -v label="$1" '{ if (NR > 1) printf label " ", NR - 1; print $1, $2 }' clean.csv; }
for label in '"%d"' '"7%d"' '%d' 'car%d' '"Mazda RX%d"'; do
  labelled "$label" | sed -E '1s/[a-z]+/"&"/g' | same
  names eruptions,waiting
done
labelled '"%d"' | tr ' ' '\t' | same
labelled '7%d' | tr ' ' , | same --row-names
refuses '--row-names' variant.csv
reads '"x"\n"1" 414.400\n"2" 3\n' '414.4 3'
reads '"item" "x"\n"1" "5\\" disk" 7\n"2" "tape" 8\n' '7 8'
table 'name,x\na,3,14\nb,2,71\n' '--decimal-comma'

# pandas numbers the columns that have no names.
awk '{ print NR == 1 ? ",0,1" : NR - 2 "," $0 }' clean.csv | same
names 0,1
reads ',0\n0,3.5\n1,4.5\n' '3.5 4.5'
reads ',3.5\n,4.5\n' '3.5 4.5'
sed '1s/.*/0,1/' clean.csv | same --header
refuses 'numbers that may be names. Pass --header' variant.csv
table ',1990,1991\n0,1,2\n' 'numbers that may be names'

# "-" is standard input.
aligned | quick -
equal "$(cat output/stdin-density.csv)" "$(cat expected.csv)"
aligned | quick clean.csv --at - -o actual.csv
equal "$(cat actual.csv)" "$(cat expected.csv)"
refuses 'already holds the sample' - --at - <clean.csv
printf 'x\n1\n2x\n' | refuses 'standard input, line 3' -
# shellcheck disable=SC2094
refuses 'is an input' - -o clean.csv <clean.csv
