package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// summary describes one system's samples of one measure.
type summary struct {
	Runs   int     `json:"runs"`
	Median float64 `json:"median"`
	// Interval is the 95% confidence interval of the median. It is nil with too few runs.
	Interval *interval `json:"interval,omitempty"`
	P95      float64   `json:"p95"`
	P99      float64   `json:"p99"`
	// Speedup is over the first variant of a sweep, and SpeedupInterval is its 95% confidence interval.
	Speedup         float64   `json:"speedup,omitempty"`
	SpeedupInterval *interval `json:"speedup_interval,omitempty"`
}

type interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func (i *interval) String() string {
	if i == nil {
		return ""
	}
	return fmt.Sprintf(" (%s-%s)", rounded(i.Low), rounded(i.High))
}

func summarize(samples []float64) summary {
	sorted := slices.Sorted(slices.Values(samples))
	return summary{Runs: len(sorted), Median: Median(sorted), Interval: medianInterval(sorted), P95: percentile(sorted, 95), P99: percentile(sorted, 99)}
}

// Median takes the samples in any order.
func Median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// percentile is by nearest rank, so it is always one of the samples.
func percentile(sorted []float64, p float64) float64 {
	return sorted[max(0, int(math.Ceil(p*float64(len(sorted))/100))-1)]
}

// medianInterval assumes nothing of the distribution: each sample is below the true median with probability 1/2.
// It leaves out as many at each end as that allows, and needs 6.
func medianInterval(sorted []float64) (found *interval) {
	n := len(sorted)
	logFactorial := func(n int) float64 { value, _ := math.Lgamma(float64(n + 1)); return value }
	for k, tail := 0, 0.0; ; k++ {
		if tail += math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) - float64(n)*math.Ln2); tail > 0.025 {
			return found
		}
		found = &interval{sorted[k], sorted[n-1-k]}
	}
}

// ratioInterval bootstraps the ratio of two medians.
func ratioInterval(above, below []float64, random *rand.Rand) *interval {
	resample := func(samples []float64) float64 {
		drawn := make([]float64, len(samples))
		for i := range drawn {
			drawn[i] = samples[random.IntN(len(samples))]
		}
		return Median(drawn)
	}
	ratios := make([]float64, 2000)
	for i := range ratios {
		ratios[i] = resample(above) / resample(below)
	}
	slices.Sort(ratios)
	return &interval{percentile(ratios, 2.5), percentile(ratios, 97.5)}
}

// Summarize fills in the measures' summaries, once all samples are in.
func (r *Report) Summarize() {
	random := rand.New(rand.NewPCG(r.Seed, 0))
	for _, m := range r.Measures {
		m.Summaries = map[System]summary{}
		for i, s := range r.systems {
			if len(m.Samples[s]) == 0 {
				continue
			}
			own := summarize(m.Samples[s])
			if slow, fast := m.Samples[r.systems[0]], m.Samples[s]; r.Swept && len(slow) > 0 && min(slices.Min(slow), slices.Min(fast)) > 0 {
				if m.Unit == PerSecond {
					slow, fast = fast, slow
				}
				if own.Speedup = Median(slow) / Median(fast); i > 0 && own.Interval != nil {
					own.SpeedupInterval = ratioInterval(slow, fast, random)
				}
			}
			m.Summaries[s] = own
		}
	}
}
