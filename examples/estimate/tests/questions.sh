#!/usr/bin/env bash
# Intervals, clusters and the confidence band.
# shellcheck source=examples/estimate/tests/harness.sh
source "$(dirname "$0")/harness.sh"

# Two normals far apart hold 95% within 1.96 of each centre.
printf 'x\n0\n20\n' >two.csv
quick two.csv -b 1 --contours 0.95
read -r -a ends <<<"$(awk '$1 == "from" { print $2, $4 }' report | xargs)"
equal "${#ends[@]}" 4
expected=(-1.96 1.96 18.04 21.96)
for i in 0 1 2 3; do near "${ends[i]}" "${expected[i]}" 0.02; done

# 175 of the 272 eruptions are long. The first is, and the second is not.
quick faithful.csv --clusters --bounds 1=0: --save geyser.kde -o clusters.csv
near "$(reported "1 has")" 64 2
near "$(reported "its mode at")" 4.4 0.2
equal "$(cut -d, -f5 clusters.csv | head -n 3 | xargs)" "cluster 1 2"
printf 'eruptions,waiting\n2,50\n-1,50\n' >at.csv
estimate at.csv --load geyser.kde --clusters -o loaded.csv
equal "$(cut -d, -f5 loaded.csv | xargs)" "cluster 2 0"

# The band holds the estimate and a flat truth, and is the same with a plot as without.
awk 'BEGIN { print "u"; for (i = 1; i <= 300; ++i) print i * i * 0.6180339887 % 1 }' >uniform.csv
quick uniform.csv --bounds u=0:1 --band --grid 5 -o band.csv
equal "$(head -n 1 band.csv)" u,pdf,pdf_lower,pdf_upper
equal "$(awk -F, '0.3 < $3 && $3 < $2 && $2 < $4 && $3 < 1 && 1 < $4 && $4 < 2' band.csv | grep -c '')" 5
if command -v gnuplot >/dev/null; then
  estimate uniform.csv --no-held-out --bounds u=0:1 --band --contours 0.5 --grid 5 -o drawn.csv
  says "Plot             drawn.png"
  for column in 3 4; do near "$(cell drawn.csv 4 $column)" "$(cell band.csv 4 $column)" 1e-4; done
fi

quick faithful.csv -c waiting --integer waiting --band -o counts.csv
equal "$(awk -F, '$4 < $2 && $2 < $5' counts.csv | grep -c '')" 272

refuses 'no --band: it needs 8 effective rows' two.csv -b 1 --band
refuses '--load fits nothing' faithful.csv --load geyser.kde --band
