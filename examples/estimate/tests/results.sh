#!/usr/bin/env bash
# What is written, and what is left alone.
# shellcheck source=examples/estimate/tests/harness.sh
source "$(dirname "$0")/harness.sh"

# A failed run changes nothing.
mkdir kept
echo precious | tee kept/out.csv >kept/out.png
printf 'x\n7\n7\n7\n' >constant.csv
refuses 'column "x"' constant.csv -o kept/out.csv
(
  trap '' XFSZ
  ulimit -f 2
  refuses 'cannot write' faithful.csv -o kept/out.csv --no-plot
)
equal "$(cat kept/out.csv kept/out.png)" $'precious\nprecious'
equal "$(ls -A kept)" $'out.csv\nout.png'

# An input is never overwritten, by any of its names.
ln -s faithful.csv link.csv
refuses 'is an input' faithful.csv -o link.csv
refuses 'is an input' constant.csv --at faithful.csv --plot ./faithful.csv
refuses 'not a folder' faithful.csv -o kept
equal "$(cat faithful.csv)" "$(cat "$data/faithful.csv")"

# Without gnuplot the numbers still come, and standard output gets the same ones.
PATH=$scratch/kept estimate faithful.csv
says "gnuplot is not installed"
equal "$(ls -A output)" faithful-density.csv
equal "$("$program" faithful.csv --threads 1 -o - 2>report)" "$(cat output/faithful-density.csv)"

# Names stay text, for a spreadsheet and for gnuplot.
{ echo $'=1+1,"it\'s `touch ran` ""b"""' && sed 1d faithful.csv; } >names.csv
estimate names.csv --no-held-out -o two.csv
equal "$(head -n 1 two.csv)" $'\'=1+1,"it\'s `touch ran` ""b""",pdf,log_pdf'
estimate names.csv --no-held-out -c 2 -o one.csv
[[ ! -e ran ]] || fail "a column's name was run"
if command -v gnuplot >/dev/null; then
  for png in one.png two.png; do equal "$(head -c 4 $png | tail -c 3)" PNG; done
fi

# No two columns of a result share a name.
printf 'pdf,pdf_1,log_pdf,x,x\n1,2,3,4,5\n' >clash.csv
quick clash.csv -b 1 -o distinct.csv
equal "$(head -n 1 distinct.csv)" pdf_2,pdf_1,log_pdf_1,x,x_1,pdf,log_pdf
equal "$(sed 1d distinct.csv | cut -d, -f1-5)" 1,2,3,4,5

# Whole numbers in flags are decimal.
quick faithful.csv -c 1 --grid 010 -o ten.csv
equal "$(grep -c '' ten.csv)" 11
quick faithful.csv --draws 010 --seed 010 -o padded.csv
quick faithful.csv --draws 10 --seed 10 -o plain.csv
equal "$(cat padded.csv)" "$(cat plain.csv)"
seq 12 >twelve.csv
quick twelve.csv --skip 010 --at twelve.csv --at-skip 011 -b 1 -o last.csv
says "2 rows of"
equal "$(sed 1d last.csv | cut -d, -f1)" 12
refuses '"0x10" is not a whole number' faithful.csv --grid 0x10
