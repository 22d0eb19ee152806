// Lists that one pass appends jobs to. Each is also the indirect dispatch of a later pass, with a group for each job.
// Declare `buffer { uint jobs[]; }` first, and define FOG_APPENDS_JOBS if it may be written.

// The buffer starts with a VkDispatchIndirectCommand and a count for each list. Their jobs then take turns.
const uint FOG_JOB_LISTS = 3; // shared
const uint FOG_LIST_WORDS = 4; // shared
const uint FOG_JOB_ROWS = 1, FOG_JOB_COUNT = 3;
// The longest list then takes no more rows of groups than the 65,535 that every device allows.
const uint FOG_JOBS_ACROSS = 272; // shared

uint fog_job_index(uint list, uint number) {
    return (FOG_LIST_WORDS + number) * FOG_JOB_LISTS + list;
}

#ifdef FOG_APPENDS_JOBS
// Makes room for more jobs, and returns the number of the first.
uint fog_reserve_jobs(uint list, uint count) {
    uint first = atomicAdd(jobs[FOG_LIST_WORDS * list + FOG_JOB_COUNT], count);
    atomicMax(jobs[FOG_LIST_WORDS * list + FOG_JOB_ROWS], (first + count + FOG_JOBS_ACROSS - 1) / FOG_JOBS_ACROSS);
    return first;
}
#endif

// Reads this group's job. The last row of groups may have too few to go round.
bool fog_job_of_group(uint list, out uint job) {
    uint number = gl_WorkGroupID.y * FOG_JOBS_ACROSS + gl_WorkGroupID.x;
    bool has_job = number < jobs[FOG_LIST_WORDS * list + FOG_JOB_COUNT];
    job = jobs[fog_job_index(list, has_job ? number : 0)];
    return has_job;
}
