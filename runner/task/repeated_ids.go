package task

import (
	"fmt"
	"hash/maphash"
)

// A run tries an id once, so a second row with that id is not worked. This file notices such rows.

var payloadSeed = maphash.MakeSeed()

func payloadHash(item Item) uint64 { return maphash.Bytes(payloadSeed, item.Payload) }

// noteRepeatedID warns, once a run, of an id that one select returned twice.
func (l *itemLoop) noteRepeatedID(id string) {
	if len(l.repeated) == 0 {
		l.warn(fmt.Errorf("the select returns the id %.60q on several rows, and a run works only one of them: "+
			"make its first column unique", id))
	}
	l.repeated[id] = true
}

// mayBeAnotherRow reports whether a row that is still selected after its id has
// succeeded may be another than the one that was worked. Both may never have been
// in one select, so it also goes by a different payload, and by done having missed it.
func (l *itemLoop) mayBeAnotherRow(item Item) bool {
	return l.repeated[item.ID] || l.tried[item.ID] != payloadHash(item) || l.task.Items.Done != nil
}

func (l *itemLoop) warnOfUnworkedRow(id string) {
	l.warn(fmt.Errorf("the select still returns a row with the id %.60q, which has succeeded: "+
		"make its first column unique, and see that a row leaves the selection once it is done", id))
}
