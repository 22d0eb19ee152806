// A list that one pass appends jobs to, and that is also the indirect dispatch of the next, with a group for each job.
// Declare `buffer { uint jobs[]; }` first, and define FOG_APPENDS_JOBS if it may be written.

// The list starts with a VkDispatchIndirectCommand and a count.
const uint FOG_JOB_ROWS = 1, FOG_JOB_COUNT = 3;
const uint FOG_FIRST_JOB = 4; // shared
// The longest list then takes no more rows of groups than the 65,535 that every device allows.
const uint FOG_JOBS_ACROSS = 272; // shared

#ifdef FOG_APPENDS_JOBS
// Makes room for more jobs, and returns the index in `jobs` of the first.
uint fog_reserve_jobs(uint count) {
    uint first = atomicAdd(jobs[FOG_JOB_COUNT], count);
    atomicMax(jobs[FOG_JOB_ROWS], (first + count + FOG_JOBS_ACROSS - 1) / FOG_JOBS_ACROSS);
    return FOG_FIRST_JOB + first;
}
#endif

// Reads this group's job. The last row of groups may have too few to go round.
bool fog_job_of_group(out uint job) {
    uint number = gl_WorkGroupID.y * FOG_JOBS_ACROSS + gl_WorkGroupID.x;
    bool has_job = number < jobs[FOG_JOB_COUNT];
    job = jobs[FOG_FIRST_JOB + (has_job ? number : 0)];
    return has_job;
}
