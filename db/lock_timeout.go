package db

// IsLockTimeout reports that a statement gave up waiting for a row's lock, by
// InnoDB's limit or by MySQL's on the time of a statement. Its transaction goes on.
func IsLockTimeout(err error) bool { return isMySQL(err, []uint16{1205, 3024}) }
