package usage

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// The first sample comes late enough to cost a trivial command nothing. Each pause is then half as long again.
const (
	firstSample = 10 * time.Millisecond
	longestRest = time.Second
)

// samplePeak reads the high-water marks of a process and its descendants until stop, which
// returns the largest in bytes. That is 0 without /proc, and for a process that ends at once.
func samplePeak(processID int) (stop func() int64) {
	stopping := make(chan struct{})
	result := make(chan int64)
	go func() {
		var peak int64
		for rest := firstSample; ; rest = min(rest*3/2, longestRest) {
			select {
			case <-stopping:
				result <- peak
				return
			case <-time.After(rest):
				peak = max(peak, highWaterMark(processID))
			}
		}
	}()
	return func() int64 {
		close(stopping)
		return <-result
	}
}

func highWaterMark(id int) (bytes int64) {
	// A process that has just ended has neither file, and counts as 0.
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
	_, rest, _ := strings.Cut(string(status), "\nVmHWM:")
	figure, _, _ := strings.Cut(rest, "kB")
	kib, _ := strconv.ParseInt(strings.TrimSpace(figure), 10, 64)
	bytes = kib << 10
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/children", id, id))
	for child := range strings.FieldsSeq(string(children)) {
		childID, _ := strconv.Atoi(child)
		bytes = max(bytes, highWaterMark(childID))
	}
	return bytes
}
