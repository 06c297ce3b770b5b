#!/usr/bin/env bash
# Whole numbers, labels and point masses, through each kind of result.
# shellcheck source=examples/estimate/tests/harness.sh
source "$(dirname "$0")/harness.sh"

# share FILE CONDITION: of the rows below the header.
share() { awk -F, "NR > 1 && ($2) { ++n } END { print n / (NR - 1) }" "$1"; }

# 97 of the 272 eruptions are short, and every fourth day is dry.
awk -F, 'BEGIN { print "kind,waiting,rain" }
  NR > 1 { print ($1 < 3 ? "short" : "long") "," $2 "," (NR % 4 ? 1 + NR * 0.618 % 1 : 0) }' \
  faithful.csv >mixed.csv
axes=(--categorical kind --integer waiting --bounds waiting=0: --point-mass rain=0 --bounds rain=1:)

estimate mixed.csv "${axes[@]}" --draws 4000 --save mixed.kde -o draws.csv
says '"kind" has 2 label(s): "long", "short"'
says "Silverman's KDE  not available: it needs continuous columns"
says "mean log-likelihood of 272 rows"
! grep -q difference report || fail "a comparison with no baseline"
equal "$(head -n 1 draws.csv)" kind,waiting,rain,pdf,log_pdf
near "$(share draws.csv "\$1 == \"short\"")" 0.357 0.03
near "$(share draws.csv "\$1 == \"short\" && \$2 > 75")" 0 0.01
near "$(share draws.csv "\$3 == 0")" 0.25 0.03
equal "$(share draws.csv "\$1 ~ /^(long|short)\$/ && \$2 ~ /^[0-9]+\$/ && (\$3 == 0 || \$3 >= 1)")" 1

# A saved estimate keeps its labels, and another file's rows get the fit's codes.
estimate --load mixed.kde --draws 4000 -o loaded.csv
equal "$(tail -n +2 loaded.csv)" "$(tail -n +2 draws.csv)"
printf 'kind,waiting,rain\nshort,54,0\nNA,54,0\nshort,54.5,0\n' >at.csv
quick mixed.csv "${axes[@]}" --at at.csv -o fitted.csv
equal "$(cut -d, -f1 fitted.csv | xargs)" "kind short short"
equal "$(cell fitted.csv 4 4)" 0
estimate at.csv --load mixed.kde -o loaded.csv
equal "$(cat loaded.csv)" "$(cat fitted.csv)"

# Without them it is the library's own file, and the codes stand in.
head -c -15 mixed.kde >bare.kde
estimate --load bare.kde --draws 4000 -o codes.csv
equal "$(cut -d, -f1 codes.csv | sed 's/^0/long/; s/^1/short/' | tail -n +2)" \
  "$(cut -d, -f1 draws.csv | tail -n +2)"
head -c -4 mixed.kde >cut.kde
refuses 'labels end too soon' --load cut.kde --draws 1

(cat mixed.csv && echo short,95,0) >odd.csv
quick odd.csv "${axes[@]}" --outliers --contours 0.9
says 'on line 274: "short", 95, 0'
says '90% of the mass has pdf above'

# Labels stay text and numbers stay as they were written. Their probabilities sum to 1.
printf '%s\n' label '=1+1' -1 007 '"a, ""b"""' '"two' 'lines"' >labels.csv
quick labels.csv --separator , --categorical 1 --save labels.kde -o fitted.csv
equal "$(sed -E 's/(,[^,]+){2}$//' fitted.csv)" "$(sed "s/^=/'=/" labels.csv)"
near "$(cell fitted.csv 2 2)" 0.2 1e-9
estimate labels.csv --separator , --load labels.kde -o loaded.csv
equal "$(cat loaded.csv)" "$(cat fitted.csv)"

# A row that is left out adds no label.
printf 'kind,n\nb,1\na,2\nc,\nb,4\na,3\nTotal,10\n' >total.csv
estimate total.csv --no-held-out --categorical kind --integer n
says '"kind" has 2 label(s): "a", "b"'
says 'Plot             not available: it needs continuous columns'

printf 'kind,waiting,rain\nmedium,54,0\n' >new.csv
refuses 'line 2, column 1 ("kind"): "medium" is not a label' mixed.csv "${axes[@]}" --at new.csv
refuses '"medium" is not a label' new.csv --load mixed.kde
refuses 'line 2, column 1 ("eruptions"): "3.6" is not a whole number' faithful.csv --integer 1,2
refuses '--integer names column "waiting", which is not' faithful.csv -c 1 --integer 2
refuses 'more than one --integer, --categorical or' faithful.csv --integer 2 --point-mass 2=0
refuses 'no --bounds or --period' faithful.csv --bounds 2=0: --categorical 2
refuses 'both --integer and --period' faithful.csv --integer 2 --period 2=0:100
for text in 0 rain rain= rain=inf =0; do refuses 'is not COLUMN=NUMBER' mixed.csv --point-mass $text; done
for flag in --grid=5 --clusters --plot=mixed.png --bandwidth=1; do
  refuses "${flag%=*} needs continuous columns, and \"waiting\"" faithful.csv --integer 2 $flag
done
refuses '--grid needs continuous columns' --load mixed.kde --grid 5
