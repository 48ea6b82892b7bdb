package traffic

// delivery is a record before it is written.
type delivery struct {
	Record
	index int64 // The request's place in the plan, which seeds its content.
	twice bool
}

// deliveries is a heap with the first to be delivered on top.
type deliveries []delivery

func (h deliveries) Len() int      { return len(h) }
func (h deliveries) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *deliveries) Push(d any)   { *h = append(*h, d.(delivery)) }

func (h deliveries) Less(i, j int) bool {
	if order := h[i].Delivered.Compare(h[j].Delivered); order != 0 {
		return order < 0
	}
	return h[i].index < h[j].index
}

// Pop returns nothing, which spares an allocation: the caller has already read the top.
func (h *deliveries) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
