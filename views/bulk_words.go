package views

import (
	"fmt"
	"strings"

	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/runner/job"
)

// FieldBulk holds the id of a bulk action: on a list it shows the progress, and on the action's path the question.
const FieldBulk = "bulk"

// bulkVerb is what the pages say of a verb. done has a %s for the count, and leftAlone says why records were not changed.
type bulkVerb struct {
	path, ask, doing, done, leftAlone string
}

const itemLeftAlone = "no longer parked, or changed in the meantime"

var bulkVerbs = map[bulk.Verb]bulkVerb{
	bulk.RetryJobs: {
		path: PathRetryJobs, ask: "Retry", doing: "Retrying",
		done:      "Queued %s to start now.",
		leftAlone: "already due, being processed, completed, never valid, or changed in the meantime",
	},
	bulk.CancelJobs: {
		path: PathCancelJobs, ask: "Cancel", doing: "Cancelling",
		done:      "Cancelled %s. Any that had started are being stopped.",
		leftAlone: "already completed or cancelled, or changed in the meantime",
	},
	bulk.RetryItems: {
		path: PathRetryParked, ask: "Retry", doing: "Preparing to retry",
		done:      "Made %s due. No task here has that queue, so its owner's next batch does the retry.",
		leftAlone: itemLeftAlone,
	},
	bulk.DismissItems: {
		path: PathDismissParked, ask: "Dismiss", doing: "Dismissing",
		done:      "Dismissed %s. A dismissed item stays out of batches until it is retried or cleared.",
		leftAlone: itemLeftAlone,
	},
	bulk.ClearItems: {
		path: PathClearParked, ask: "Clear", doing: "Clearing",
		done:      "Cleared %s. A cleared item starts afresh in the next batch.",
		leftAlone: itemLeftAlone,
	},
}

var cancelEffects = map[job.Status]string{
	"":             "Pending jobs will not start, those being processed are asked to stop, and failed ones are put away.",
	job.Pending:    "They will not start.",
	job.Processing: "They are asked to stop.",
	job.Failed:     "They are put away under Cancelled, with their errors, and ask for no more attention.",
}

// BulkPage is the argument of [BulkQuestion] and [BulkProgress].
type BulkPage struct {
	bulk.Action
	Back string
}

// BulkList is the path of the list that a verb applies to.
func BulkList(verb bulk.Verb) string {
	if verb.OnItems() {
		return PathParked
	}
	return PathJobs
}

// BulkPath follows an action, and then offers the way back.
func BulkPath(a bulk.Action, back string) string {
	return withQuery(BulkList(a.Verb), field{FieldBulk, itoa(a.ID)}, field{FieldBack, back})
}

// QuestionPath asks whether to start an action.
func QuestionPath(a bulk.Action, back string) string {
	return withQuery(bulkVerbs[a.Verb].path, field{FieldBulk, itoa(a.ID)}, field{FieldBack, back})
}

func countRecords(a bulk.Action, n int) string { return count(n, a.Records().Noun()) }

func bulkTitle(a bulk.Action) string { return bulkVerbs[a.Verb].doing + " " + countRecords(a, a.Total) }

// confirmLabel is the button of a question, such as "Cancel 120 jobs".
func confirmLabel(a bulk.Action) string {
	records := " " + countRecords(a, a.Total)
	if a.Verb == bulk.RetryJobs {
		return retryLabel(job.Status(a.Filter.Status), records)
	}
	return bulkVerbs[a.Verb].ask + records
}

func bulkEffect(a bulk.Action) string {
	switch a.Verb {
	case bulk.CancelJobs:
		return cancelEffects[job.Status(a.Filter.Status)] + " A cancelled job can be retried later."
	case bulk.ClearItems:
		return "Belfry forgets their errors and attempts, and they start afresh in the next batch. " +
			"Your application's rows are not touched. This cannot be undone."
	case bulk.DismissItems:
		return "They are left out of every batch and ask for no more attention, until someone retries or clears them."
	}
	if a.Filter.Status == string(job.Cancelled) {
		return "All of them become due now, even those that were cancelled on purpose."
	}
	return "All of them become due now, even those that are waiting for a later time. " + sparedWords(a)
}

// sparedWords tells of the cancelled jobs or dismissed items that a retry leaves out, and is "" if there are none.
func sparedWords(a bulk.Action) string {
	switch {
	case a.Spared == 0:
		return ""
	case a.Verb.OnItems():
		return "This leaves out " + count(a.Spared, "dismissed item") + "; use the Dismissed tab to retry such items."
	}
	return "This leaves out " + count(a.Spared, "cancelled job") + "; use the Cancelled tab to retry such jobs."
}

// waitingWords says which retried jobs cannot start yet.
func waitingWords(a bulk.Action) (sentences []string) {
	for _, waiting := range []struct {
		count int
		why   string
	}{
		{a.Paused, "the type is paused. Resume it to end the wait."},
		{a.Unserved, "no running node works the type."},
	} {
		if waiting.count > 0 {
			sentences = append(sentences, count(waiting.count, "job")+" cannot start yet: "+waiting.why)
		}
	}
	return sentences
}

// BulkReport tells what an ended action did.
func BulkReport(a bulk.Action) Flash {
	if a.Stopped {
		return Flash{Tone: Bad, Text: "An error stopped the action after " + share(a.Met, a.Total) +
			"; the node's log has the cause. What was done stays done. Repeat the action for the rest."}
	}
	flash := Flash{Tone: Good}
	var sentences []string
	changed := countRecords(a, a.Changed)
	waits := a.Verb == bulk.RetryJobs && a.Paused+a.Unserved > 0
	switch {
	case a.Changed+a.Merged == 0:
		flash.Tone = Warning
		sentences = append(sentences, "Nothing was changed.")
	case a.Runs > 0:
		flash = Flash{Tone: Busy, Link: PathRuns, LinkText: "See the runs"}
		sentences = append(sentences, "Retrying "+changed+".",
			"A retry waits for its task's lock, and its run will have the report.")
	case a.Verb == bulk.CancelJobs && a.Filter.Status == string(job.Failed):
		sentences = append(sentences, "Cancelled "+changed+". The Cancelled tab keeps each with its error.")
	case a.Changed > 0 && waits:
		sentences = append(sentences, "Made "+changed+" due.")
	case a.Changed > 0:
		sentences = append(sentences, fmt.Sprintf(bulkVerbs[a.Verb].done, changed))
	}
	if a.Merged > 0 {
		sentences = append(sentences, a.Records().MergeWords())
		flash.Link = JobPath(a.Merges[0].Into)
		flash.LinkText = fmt.Sprintf("See job #%d", a.Merges[0].Into)
	}
	if waits {
		flash.Tone = Warning
		sentences = append(sentences, waitingWords(a)...)
	}
	flash.Text = strings.Join(sentences, " ")
	return WithOmissions(flash, a)
}

// WithOmissions adds to a report the records that the action did not change.
func WithOmissions(flash Flash, a bulk.Action) Flash {
	if a.LeftAlone() > 0 {
		flash.Text += " Left " + countRecords(a, a.LeftAlone()) + " alone: " + bulkVerbs[a.Verb].leftAlone + "."
	}
	if a.Spared > 0 {
		flash.Text += " " + sparedWords(a)
	}
	return flash
}

// share is "500 of 1,200".
func share(done, total int) string { return number(done) + " of " + number(max(done, total)) }
