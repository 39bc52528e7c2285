package job

// Load lets a test act between the statements that read a job.
var Load = load
