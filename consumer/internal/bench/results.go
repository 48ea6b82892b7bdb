package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// entry is a row of the table.
type entry struct{ Contender, Compression string }

type result struct {
	microseconds, storedBytes float64 // For each record.
	peakBytes                 float64
}

type results map[entry][]result

func (all results) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\ncompression\tcontender\tCPU µs/record\trange\t× floor\tpeak MiB\tstored B/record")
	cpu := func(r result) float64 { return r.microseconds }
	for _, compression := range compressions {
		floor := median(all.sorted(entry{contenders[0].name, compression}, cpu))
		for _, c := range contenders {
			e := entry{c.name, compression}
			times := all.sorted(e, cpu)
			fmt.Fprintf(w, "%s\t%s\t%.2f\t%.2f–%.2f\t%.2f\t%.0f\t%.0f\n",
				compression, c.name, median(times), times[0], times[len(times)-1], median(times)/floor,
				median(all.sorted(e, func(r result) float64 { return r.peakBytes / (1 << 20) })),
				median(all.sorted(e, func(r result) float64 { return r.storedBytes })))
		}
	}
	return w.Flush()
}

func (all results) sorted(e entry, figure func(result) float64) (figures []float64) {
	for _, r := range all[e] {
		figures = append(figures, figure(r))
	}
	slices.Sort(figures)
	return figures
}

func median(sorted []float64) float64 { return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2 }
