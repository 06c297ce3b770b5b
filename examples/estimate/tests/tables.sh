# shellcheck shell=bash
# The harness, with checks of how a table is read.
# shellcheck source=examples/estimate/tests/harness.sh
source "$(dirname "$0")/harness.sh"

head -n 40 faithful.csv >clean.csv
quick clean.csv -o expected.csv

# same ARGUMENT...: the table on standard input gives the clean file's numbers.
same() {
  cat >variant.csv
  quick variant.csv -o actual.csv "$@"
  equal "$(sed '1d; /^,*$/d' actual.csv)" "$(sed 1d expected.csv)"
}

# reads TEXT VALUES ARGUMENT...: the first column that is read from TEXT.
reads() {
  printf %b "$1" >small.csv
  quick small.csv -b 1 -o actual.csv "${@:3}"
  equal "$(sed 1d actual.csv | cut -d, -f1 | xargs)" "$2"
}

# names LIST: the first line of the last result.
names() { equal "$(head -n 1 actual.csv)" "$1,pdf,log_pdf"; }

# table TEXT MESSAGE ARGUMENT...: TEXT is refused.
table() {
  printf %b "$1" >bad.csv
  refuses "$2" bad.csv "${@:3}"
}
