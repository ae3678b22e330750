//! What `spark-submit` was told.

use super::Settings;
use crate::scenario::SUBMIT_FLAGS;

/// Only the settings that are kept.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Command {
    /// Those given by flags of their own, and those and all given by `--conf`.
    pub flagged: Settings,
    pub settings: Settings,
    /// Plain Python ran the job, and PySpark made this command from its session's builder.
    pub is_from_code: bool,
}

impl Command {
    /// None for any other program's command.
    pub fn read(text: &str) -> Option<Self> {
        let mut words = text.split_whitespace();
        words.next().filter(|class| class.ends_with(".SparkSubmit"))?;
        let is_from_code =
            text.trim_end().ends_with(" pyspark-shell") && !text.contains("PySparkShell");
        let mut command = Self { is_from_code, ..Self::default() };
        // The launcher writes each option and its value apart, and the job's own come after its file.
        while let Some(option) = words.find(|word| word.starts_with("--") || is_a_program(word))
            && !is_a_program(option)
            && let Some(value) = words.next()
        {
            if let Some((key, _)) = SUBMIT_FLAGS.iter().find(|(_, flag)| *flag == option) {
                command.flagged.offer(&format!("spark.{key}"), value);
            } else if let Some((key, value)) = value.split_once('=').filter(|_| option == "--conf")
            {
                command.settings.offer(key, value);
            }
        }
        command.settings.overrule(command.flagged.clone());
        Some(command)
    }
}

fn is_a_program(word: &str) -> bool {
    !word.starts_with('-') && [".jar", ".py", ".R"].iter().any(|ending| word.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_beats_a_setting_and_the_jobs_own_arguments_are_passed_over() {
        let text = "org.apache.spark.deploy.SparkSubmit --num-executors 8 --jars a.jar \
            --conf spark.executor.instances=2 --conf spark.executor.cores=4 job.py --executor-memory 1g";
        let command = Command::read(text).unwrap();
        assert_eq!(Vec::from_iter(command.flagged.keys()), ["executor.instances"]);
        assert_eq!(
            Vec::from_iter(command.settings.keys()),
            ["executor.cores", "executor.instances"]
        );
        assert_eq!(command.settings.number("spark.executor.instances"), Some(8));
        assert_eq!(Command::read("org.apache.spark.deploy.yarn.ApplicationMaster --class A"), None);
    }

    #[test]
    fn plain_python_makes_its_command_from_the_code_and_the_shell_does_not() {
        let read = |rest| Command::read(&format!("org.apache.spark.deploy.SparkSubmit {rest}"));
        let commands = ["--conf a=1 pyspark-shell", "--name PySparkShell pyspark-shell", "job.py"];
        assert_eq!(commands.map(|it| read(it).unwrap().is_from_code), [true, false, false]);
    }
}
