use super::*;

#[test]
fn nonsense_is_refused_by_the_name_of_its_field() {
    let cases = [
        ("job.operators[0].width=121", "job.operators[0].width: is 121, above the 120 key groups"),
        ("job.operators[0].width=0", "job.operators[0].width: must be at least 1"),
        ("job.operators[0].rate=0", "job.operators[0].rate: must be more than 0"),
        ("job.operators=[]", "job.operators: needs at least one"),
        ("job.input_rate=0", "job.input_rate: must be more than 0"),
        ("job.input_rate=fast", "job.input_rate: "),
        ("job.input_rate=[]", "job.input_rate: needs a step"),
        (r#"job.input_rate=[{"at":0,"rate":-1}]"#, "job.input_rate[0].rate: must be more"),
        (r#"job.input_rate=[{"at":0,"rate":1},{"at":0,"rate":2}]"#, "job.input_rate[1].at: "),
        ("job.until=null", "job.until: is required"),
        ("job.key_groups=0", "job.key_groups: must be at least 1"),
        ("job.key_groups=40000", "job.key_groups: goes over the limit"),
        ("job.recovery_interval=0", "job.recovery_interval: must be more than 0"),
        ("job.recovery_interval=1ms", "job.recovery_interval: goes over the limit"),
        ("job.recovery_cost=60", "job.recovery_interval: must be longer than recovery_cost"),
        ("job.scheduler.cooldown=-1", "job.scheduler.cooldown: "),
        ("job.scheduler.narrows=7", "job.scheduler.narrows: "),
        ("job.scheduler=adaptive", "job.scheduler: "),
        ("job.output=server", "job.output: belongs to a batch"),
        ("job.engine=batch", "job.operators: belongs to a continuous job"),
        ("cluster.memory.size=8g", "cluster.memory: is not simulated"),
    ];
    for (setting, message) in cases {
        let refusal = scenario(&[setting]).unwrap_err().to_string();
        assert!(refusal.starts_with(message), "{setting}: {refusal}");
    }
}
