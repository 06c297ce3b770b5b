#!/usr/bin/env bash
# Bounds, periods, contours, outliers, draws and saved estimates, against closed forms.
# shellcheck source=examples/estimate/tests/harness.sh
source "$(dirname "$0")/harness.sh"

# A kernel on a bound is a half-normal: 2 φ(0) there, and nothing beyond.
printf 'x\n0\n' >zero.csv
printf 'x\n0\n-1\n359\n' >at.csv
quick zero.csv -b 1 --bounds X=0: --at at.csv -o half.csv
says '"x" is bounded from 0 to inf'
near "$(cell half.csv 2 2)" 0.79788456 1e-5
equal "$(cell half.csv 3 2)" 0

# On a circle, -1 and 359 are one place, with density φ(1).
quick zero.csv -b 1 --period 1=0:360 --at at.csv -o circle.csv
near "$(cell circle.csv 3 2)" 0.24197072 1e-5
near "$(cell circle.csv 4 2)" 0.24197072 1e-5

# Uniform data keep their height at the bounds, and a grid ends there.
awk 'BEGIN { print "u"; for (i = 0; i < 500; ++i) print (i + 0.5) / 500 }' >uniform.csv
estimate uniform.csv --bounds u=0:1 --grid 3 -o flat.csv
equal "$(cut -d, -f1 flat.csv | xargs)" "u 0 0.5 1"
for line in 2 3 4; do near "$(cell flat.csv $line 2)" 1 0.03; done
near "$(reported SD-KDE)" 0 0.03

# The plane's standard normal holds the mass m above (1 - m) / 2π.
printf 'x,y\n0,0\n' >origin.csv
quick origin.csv -b 1 --contours 0.95,0.68
near "$(reported "68% of the mass has pdf above")" 0.05092958 3e-4
near "$(reported "95% of the mass has pdf above")" 0.00795775 3e-4

# Without its own kernel, 10 is left with φ(10): its score is 50 + log √(2π).
printf 'x\n0\nNA\n0\n10\n' >lonely.csv
quick lonely.csv -b 1 --outliers -o scores.csv
equal "$(head -n 1 scores.csv)" x,pdf,log_pdf,outlier_score
equal "$(sed -n 3p scores.csv)" ,,,
near "$(cell scores.csv 2 4)" 1.612086 1e-3
near "$(cell scores.csv 5 4)" 50.918939 0.5
says "on line 5: 10"

# Half-normal draws have mean √(2/π) and none is negative. They follow from the seed.
draws() { quick zero.csv -b 1 --bounds x=0: --draws 20000 "$@"; }
draws
equal "$(awk -F, 'NR > 1 && $1 >= 0' output/zero-draws.csv | grep -c '')" 20000
near "$(awk -F, 'NR > 1 { sum += $1 } END { print sum / 20000 }' output/zero-draws.csv)" 0.79788 0.02
draws --seed 0 -o same.csv
draws --seed 1 -o other.csv
cmp -s same.csv output/zero-draws.csv || fail "one seed gave two samples"
! cmp -s same.csv other.csv || fail "two seeds gave one sample"

# A saved estimate gives the same numbers, and has no names of its own.
quick faithful.csv --bounds eruptions=1.5: --save geyser.kde -o fitted.csv
estimate faithful.csv --load geyser.kde -o loaded.csv
equal "$(cat loaded.csv)" "$(cat fitted.csv)"
estimate --load geyser.kde --grid 2
equal "$(head -n 1 output/geyser-density.csv)" column_1,column_2,pdf
equal "$(cell output/geyser-density.csv 2 1 | awk '{ print ($1 >= 1.5 && $1 < 1.6) }')" 1

if command -v gnuplot >/dev/null; then
  for columns in 1 1,2; do
    estimate faithful.csv --no-held-out -c $columns --period 1=0:3 --contours 0.5,0.9 -p regions.png
    says "Plot             regions.png"
  done
fi

refuses 'line 3, column 1 ("eruptions"): "1.8" is outside the bounds 2 to inf' faithful.csv --bounds 1=2:
refuses 'is not COLUMN=LOW:HIGH' faithful.csv --bounds 0:1
refuses '"a" where a number belongs' faithful.csv --bounds 1=a:
refuses 'LOW below HIGH' faithful.csv --bounds 1=9:0
refuses 'two finite ends' faithful.csv --period 1=0:
refuses '"waiting", which is not estimated' faithful.csv -c 1 --bounds waiting=0:
refuses 'more than one --bounds or --period' faithful.csv --bounds 1=0: --period eruptions=0:9
refuses 'such as 0.68,0.95' faithful.csv --contours 68
refuses 'from 1 to 10000000' faithful.csv --draws 10000001
refuses 'excludes' faithful.csv --outliers --grid 10
refuses 'a CSV file, --grid or --draws' --load geyser.kde
refuses 'fitted to 2 column(s), but zero.csv gives 1' zero.csv --load geyser.kde
refuses 'cannot load faithful.csv: the file is not a saved estimate' --load faithful.csv --grid 2
head -c 500 geyser.kde >cut.kde
refuses 'ends too soon' --load cut.kde --grid 2

# A saved estimate outlives a failed run.
cp geyser.kde copy.kde
refuses 'is an input' --load geyser.kde --grid 2 -o geyser.kde
refuses 'is an input. Choose another --save' faithful.csv --save faithful.csv
refuses 'both --output and --save' faithful.csv --save geyser.kde -o geyser.kde
(
  trap '' XFSZ
  ulimit -f 2
  refuses 'cannot write the estimate' faithful.csv --save geyser.kde --grid 2 --no-plot
)
cmp -s geyser.kde copy.kde || fail "the saved estimate changed"
