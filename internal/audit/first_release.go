package audit

import (
	"fmt"
	"strconv"
	"strings"
)

// firstReleaseDetails reads the targets in which the first release packed a
// selection. Any other target, and one that its column cut short, shows as it is stored.
func firstReleaseDetails(action, target string) Details {
	switch action {
	case "job.retry", "job.cancel":
		return Details{Records: firstReleaseJobs(target)}
	case "parked.retry", "parked.clear", "parked.dismiss":
		return Details{Records: firstReleaseItems(target)}
	case "notification.read":
		return Details{AllRead: strings.HasPrefix(target, "all")}
	}
	return Details{}
}

func firstReleaseJobs(target string) *Records {
	var f RecordFilter
	_, err := fmt.Sscanf(target, "type=%q status=%q cause=%q search=%q", &f.Group, &f.Status, &f.Cause, &f.Search)
	if err == nil {
		return &Records{All: true, Filter: f}
	}
	list, opened := strings.CutPrefix(target, "jobs [")
	list, closed := strings.CutSuffix(list, "]")
	if !opened || !closed {
		return nil
	}
	var jobs []Record
	for text := range strings.FieldsSeq(list) {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil
		}
		jobs = append(jobs, Record{ID: id})
	}
	return &Records{First: jobs}
}

func firstReleaseItems(target string) *Records {
	var f RecordFilter
	_, err := fmt.Sscanf(target, "queue=%q state=%q cause=%q search=%q", &f.Group, &f.Status, &f.Cause, &f.Search)
	if err == nil {
		return &Records{Items: true, All: true, Filter: f}
	}
	var item Record
	if _, err := fmt.Sscanf(target, "%s item %q", &item.Queue, &item.ItemID); err == nil {
		return &Records{Items: true, First: []Record{item}}
	}
	if strings.HasPrefix(target, "records ") {
		return &Records{Items: true}
	}
	return nil
}
