"""Work that runs outside a request: jobs, which someone asks for, and sweeps, which recur.

A job is a named function with JSON arguments. A door checks the permission and the form, and then:

    @job_function("pair round", is_change=True)
    def pair_round(job: Job, *, round_id: int) -> dict: ...

    job = pair_round.enqueue({"round_id": 7}, actor=request.user, permissions=["app.pair"])
    if finished := wait_briefly(job): ...  # show its outcome, or else show its progress
"""
