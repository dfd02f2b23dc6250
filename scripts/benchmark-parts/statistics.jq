def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def mean: add / length;
def geometric_mean: map(log) | mean | exp;

# The 97.5% point of Student's t.
def student($freedom):
    [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228][$freedom - 1]
    // 1.96 + 2.4 / $freedom + 2.9 / ($freedom * $freedom);

# Of ratios, one from each round: their geometric mean after trimming a fifth from each end, so that a disturbed
# round counts for little, and its 95% interval (Tukey and McLaughlin's). One round gives no interval.
def estimate:
    (map(log) | sort) as $logs | length as $count | ($count / 5 | floor) as $cut | $logs[$cut:$count - $cut] as $kept
    | ($kept | mean) as $centre
    | {ratio: ($centre | exp)} + if $count < 2 then {} else
        ($logs | map([$kept[0], ., $kept[-1]] | sort[1])) as $clamped | ($clamped | mean) as $middle
        | ($kept | length) as $size
        | (($clamped | map(pow(. - $middle; 2)) | add) / ($size * ($size - 1)) | sqrt * student($size - 1)) as $margin
        | {low: ($centre - $margin | exp), high: ($centre + $margin | exp)}
    end;

def paired($ours; $theirs): [$ours, $theirs] | transpose | map(.[0] / .[1]) | estimate;
