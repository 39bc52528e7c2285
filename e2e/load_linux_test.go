package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

var peakLine = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// peakMiB is the most memory that the node has had.
func (n *node) peakMiB() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.process.Pid))
	check(n.t, err)
	kib, err := strconv.Atoi(string(peakLine.FindSubmatch(status)[1]))
	check(n.t, err)
	return kib >> 10
}

// largeBodyClient has time for a gigabyte on a busy machine.
var largeBodyClient = &http.Client{Timeout: 10 * patience}

func (n *node) callAPI(method, path string, body io.Reader) (*http.Response, error) {
	req, err := http.NewRequestWithContext(n.t.Context(), method, n.url+"/api/v1"+path, body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+n.apiToken)
	return largeBodyClient.Do(req)
}

// postJobs may be called from any goroutine.
func (n *node) postJobs(body string) answer {
	resp, err := n.callAPI(http.MethodPost, "/jobs", strings.NewReader(body))
	if err != nil {
		return answer{Body: err.Error()}
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body) // a part shows in the failure
	return answer{HTTP: resp.StatusCode, Body: string(text)}
}

const largeJobsInABody = 8

func largeJobs() string {
	one := `{"type":"big","payload":` + jsonOfSize(900_000) + "}"
	return "[" + strings.Repeat(one+",", largeJobsInABody-1) + one + "]"
}

// countItems reads a list without holding it.
func (n *node) countItems(path string) (count int) {
	resp, err := n.callAPI(http.MethodGet, path, nil)
	check(n.t, err)
	defer resp.Body.Close()
	decoder := json.NewDecoder(resp.Body)
	for range []string{"{", "items", "["} {
		_, err := decoder.Token()
		check(n.t, err)
	}
	for ; decoder.More(); count++ {
		check(n.t, decoder.Decode(new(struct{})))
	}
	// More hides an error of reading.
	_, err = decoder.Token()
	check(n.t, err)
	return count
}

func TestMemoryDoesNotGrowWithLargeBodiesOrLists(t *testing.T) {
	if !dbtest.Full() {
		t.Skip("it moves gigabytes; make test-full runs it")
	}
	eachEngine(t, func(t *testing.T, s *site) {
		const callers, jobs, limitMiB = 25, 1000, 200
		s.configure("workers: 0\njobs: {big: {command: 'true'}}")
		n := s.serve()
		body := largeJobs()

		var posting sync.WaitGroup
		for range callers {
			posting.Go(func() {
				for range jobs / largeJobsInABody / callers {
					if a := n.postJobs(body); a.HTTP != http.StatusOK {
						t.Errorf("enqueue: %d %s", a.HTTP, a.Body)
					}
				}
			})
		}
		posting.Wait()
		t.Logf("the bodies took %d MiB", n.peakMiB())
		if got := n.countItems("/jobs?limit=1000"); got != jobs {
			t.Errorf("listed %d jobs, want %d", got, jobs)
		}

		if peak := n.peakMiB(); peak > limitMiB {
			t.Errorf("the node took %d MiB, want at most %d", peak, limitMiB)
		}
		t.Logf("with the list, %d MiB", n.peakMiB())
	})
}

// limitFiles stands in for a full disk: no file of the node grows beyond size.
func (n *node) limitFiles(size uint64) {
	var limit unix.Rlimit
	check(n.t, unix.Prlimit(n.process.Pid, unix.RLIMIT_FSIZE, nil, &limit))
	limit.Cur = min(size, limit.Max)
	check(n.t, unix.Prlimit(n.process.Pid, unix.RLIMIT_FSIZE, &limit, nil))
}

func TestAFullDiskIsNamedUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.SQLite(t) })
	s.configure("workers: 0\njobs: {big: {command: 'true'}}")
	n := s.serve()

	n.limitFiles(3 << 20)
	refused := n.postJobs(largeJobs())
	if refused.HTTP != http.StatusServiceUnavailable {
		t.Fatalf("a full disk answered %d %s", refused.HTTP, refused.Body)
	}
	wantText(t, "the refusal", refused.Body, `"unavailable"`, "disk is full")
	wantText(t, "/healthz", n.request(http.MethodGet, "/healthz", "").want(t, 503, "error unavailable").Body, "disk is full")

	n.limitFiles(unix.RLIM_INFINITY)
	n.awaitHealth()
	if got := n.countItems("/jobs"); got != 0 {
		t.Errorf("the refused request left %d jobs", got)
	}
}
