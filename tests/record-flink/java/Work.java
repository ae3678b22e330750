import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.functions.RuntimeContext;

/** Waits in place of work, and notes when each record was finished. */
class Work implements Serializable {
    final String folder;
    transient OutputStream notes;
    /** Taken off the next wait, so that a busy host does not lower the capacity. */
    transient long overslept;

    Work(String folder) { this.folder = folder; }

    void open(RuntimeContext context) throws IOException {
        var task = context.getTaskInfo();
        String name = "/%d-%x-%d.done".formatted(
            System.currentTimeMillis(), task.getTaskName().hashCode(), task.getIndexOfThisSubtask());
        notes = new FileOutputStream(folder + name);
    }

    void spend(int millis) {
        long deadline = System.nanoTime() + millis * 1_000_000L - overslept;
        while ((overslept = System.nanoTime() - deadline) < 0) LockSupport.parkNanos(-overslept);
    }

    void finish(Object record) throws IOException {
        notes.write((record + " " + System.currentTimeMillis() + "\n").getBytes());
    }
}
