package migrations_test

import (
	"strings"
	"testing"
)

func TestTheAttemptsOfAReleaseAreFound(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		site := open(r)

		failed := site.get("/api/v1/attempts?item_id=2")

		wantText(t, failed, `"queue":"export","run_id":6,"status":"error","code":"exit_65","message":"no address"`)
		_, endedAt, _ := strings.Cut(failed, `"ended_at":`)
		endedAt, _, _ = strings.Cut(endedAt, "}")
		wantText(t, site.get("/api/v1/runs/6"), `"started_at":`+endedAt)
		wantText(t, site.get("/api/v1/attempts?item_id=1"), `"status":"ok"`)
	})
}
