package driver

import "github.com/hourgate/hourgate/gate/internal/machine"

// maxChecking is how many hours run their own checks at once, so that one that hangs holds up no other.
const maxChecking = 4

// runChecks hands the machine the results of the user's own checks that are in, and starts those that it waits for.
func (d *Driver) runChecks() error {
	for len(d.checked) > 0 {
		done := <-d.checked
		delete(d.checking, done.Hour)
		d.machine.TakeChecks(done)
	}
	for _, h := range d.machine.Unchecked() {
		if d.checking[h] || len(d.checking) == maxChecking {
			continue
		}
		manifest, err := d.measurer.Latest(h)
		if err != nil {
			return err
		}
		if revision := d.machine.Checking[h]; manifest == nil || manifest.IsStandIn() || manifest.Revision != revision {
			d.machine.TakeChecks(machine.Checked{Hour: h, Revision: revision}) // The machine deals with a manifest that is lost.
			continue
		}
		d.checking[h] = true
		d.Go(func() {
			// A check that was cut short has no result: the next owner runs it again.
			if results := d.OwnChecks(d.background, manifest); d.background.Err() == nil {
				d.checked <- machine.Checked{Hour: h, Revision: manifest.Revision, Results: results}
			}
		})
	}
	return nil
}
