package process

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Resident is the memory in bytes that the shell and its descendants have resident. It is 0 without /proc.
func (p *Process) Resident() int64 { return residentPages(p.ID()) * int64(os.Getpagesize()) }

func residentPages(id int) (pages int64) {
	// A process that has just ended has neither file, and counts as 0.
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", id))
	if fields := strings.Fields(string(statm)); len(fields) > 1 {
		pages, _ = strconv.ParseInt(fields[1], 10, 64)
	}
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/children", id, id))
	for child := range strings.FieldsSeq(string(children)) {
		childID, _ := strconv.Atoi(child)
		pages += residentPages(childID)
	}
	return pages
}
