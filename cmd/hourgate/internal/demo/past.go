package demo

import (
	"fmt"
	"math"
	"strings"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/history"
	"github.com/hourgate/hourgate/internal/storage/catalog"
)

// importPast imports two weeks of history before the first scene, for the status page to show. The simulated
// traffic has a steady rate, so the history varies too little over the day to make the drift check warn.
func (p *player) importPast() error {
	var file strings.Builder
	file.WriteString("hour,count_actual,count_lost\n")
	for h := p.first - 2*hour.Week; h < p.first; h++ {
		since := float64(h - p.first)
		if (p.first+hour.Hour(len(scenes)-1)-h)%hour.Week != 0 { // The last scene imports its own.
			share := 0.93 + 0.08*math.Cos((since-2)*math.Pi/12) + 0.025*math.Sin(since/17)
			fmt.Fprintf(&file, "%s,%.0f,0\n", h, share*rate*3600)
		}
	}
	_, err := history.Import(catalog.Catalog{Store: p.env.Store, Names: p.env.Names}, p.env.Source, strings.NewReader(file.String()))
	return err
}
