import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** Counts records by key. Arguments: the run's folder, and the key groups. */
public class KeyedJob {
    static final long WORK_NANOS = 10_000_000;
    /** Large enough that the network's buffers hold about a second of work, and not the backlog. */
    static final int RECORD_BYTES = 1000;
    /** A prime, so that records go round all key groups without crowding one subtask. */
    static final int STRIDE = 37;

    public static void main(String[] args) throws Exception {
        String folder = args[0];
        int groups = Integer.parseInt(args[1]);
        int[] keys = IntStream.range(0, groups).map(group -> keyIn(group, groups)).toArray();
        var job = StreamExecutionEnvironment.getExecutionEnvironment().setMaxParallelism(groups);
        job.fromSource(new Topic(folder + "/arrivals"), WatermarkStrategy.noWatermarks(), "read", Types.LONG)
            .uid("read")
            .map(record -> Tuple2.of(record, new byte[RECORD_BYTES]))
            .returns(Types.TUPLE(Types.LONG, Types.PRIMITIVE_ARRAY(Types.BYTE)))
            .keyBy(record -> keys[(int) (record.f0 * STRIDE % groups)], Types.INT)
            .map(new Count(folder))
            .uid("count")
            .sinkTo(new DiscardingSink<>());
        job.execute();
    }

    static int keyIn(int group, int groups) {
        int key = 0;
        while (KeyGroupRangeAssignment.assignToKeyGroup(key, groups) != group) key++;
        return key;
    }

    /** Waits in place of work, and notes when it finished each record. */
    static class Count extends RichMapFunction<Tuple2<Long, byte[]>, Long> {
        final String folder;
        transient ValueState<Long> count;
        transient OutputStream notes;
        /** Taken off the next wait, so that a busy host does not lower the capacity. */
        transient long overslept;

        Count(String folder) { this.folder = folder; }

        public void open(OpenContext context) throws IOException {
            count = getRuntimeContext().getState(new ValueStateDescriptor<>("count", Types.LONG));
            int subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
            notes = new FileOutputStream(folder + "/" + System.currentTimeMillis() + "-" + subtask + ".done");
        }

        public Long map(Tuple2<Long, byte[]> record) throws IOException {
            long deadline = System.nanoTime() + WORK_NANOS - overslept;
            while ((overslept = System.nanoTime() - deadline) < 0) LockSupport.parkNanos(-overslept);
            count.update(count.value() == null ? 1 : count.value() + 1);
            notes.write((record.f0 + " " + System.currentTimeMillis() + "\n").getBytes());
            return count.value();
        }

        public void close() throws IOException {
            if (notes != null) notes.close();
        }
    }
}
