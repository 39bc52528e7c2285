// Package job is the queue: jobs with a type, a payload and a priority, each
// claimed by one worker at a time across all nodes and run at least once.
//
// # A job's life
//
//	request --add--> pending --start--> processing --endAttempt--+--> completed
//	   |             |  ^  ^                                     |
//	   |             |  |  +------- attempts left, or later -----+
//	   |             |  |                                        |
//	   |             |  +--retry-- failed <----------------------+
//	   |             |  |           ^  | cancel                  |
//	   +--reject-----|--|-----------+  v                         |
//	                 |  +--retry-- cancelled <-------------------+
//	                 |                 ^
//	                 +-----cancel------+
//
// Each arrow is the function of that name in transitions.go. Only a bad row of
// the inbox is rejected. Cancelling a processing job marks it, and it is
// cancelled when its attempt ends. A job that would become pending beside a
// pending twin, one with the same unique key, is cancelled in the twin's favour.
// A job with an order key is pending but blocked until those before it have
// completed or are cancelled (order.go). Ended jobs are removed after the retention.
//
// # Where a change goes
//
//   - A new limit on starting jobs is an entry in limits.go.
//   - Whatever follows from the end of an attempt is in endAttempt, in
//     transitions.go. It runs in the transaction that records the outcome,
//     also for the attempts of a dead node.
//   - Every write holds the lock of the job's type, through locks.go and
//     typetx.go.
//   - A node's workers (workers.go) record what they have finished and claim
//     more in one transaction (round.go).
//   - The services of their types are asked and told in that transaction
//     (services.go). Probes, and the end of an outage, are in outage.go.
package job
