package form_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
)

func TestLargeBodiesWaitForRoomAndSmallOnesDoNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := form.NewBudget(1)
		finish := make(chan struct{})
		var read atomic.Int64
		post := func(size int, lengthIsKnown bool) {
			r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(strings.Repeat("x", size)))
			if !lengthIsKnown {
				r.ContentLength = -1
			}
			c := echo.New().NewContext(r, httptest.NewRecorder())
			go func() {
				budget.Charge(c)
				defer form.Release(c)
				if n, err := io.Copy(io.Discard, r.Body); err != nil || n != int64(size) {
					t.Errorf("read %d of %d bytes: %v", n, size, err)
				}
				read.Add(1)
				<-finish
			}()
			synctest.Wait()
		}
		wantRead := func(want int64) {
			t.Helper()
			synctest.Wait()
			if got := read.Load(); got != want {
				t.Errorf("%d bodies were read, want %d", got, want)
			}
		}

		for range 3 {
			post(3<<20, true)
		}
		post(1<<20, false)
		wantRead(2)
		post(100, true)
		post(100, false)
		wantRead(4)
		close(finish)
		wantRead(6)
	})
}
