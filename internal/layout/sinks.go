package layout

// Success is the flag of a folder that a loader has written whole.
const Success = "_SUCCESS"

// LoadWork has a folder for each running job's output.
func (s Source) LoadWork() string { return s.own("loads/work") }

// LoadJournal is the latest change to a receipt, with the events that tell of it.
func (s Source) LoadJournal() string { return s.own("loads/journal.json") }

// LoadProgress says where each loader began, and which hours a scan may pass over.
func (s Source) LoadProgress() string { return s.own("loads/progress.json") }
