import java.io.IOException;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.RichCoFlatMapFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.Collector;

/** The recorded jobs. Arguments: the run's folder, the key groups, and which job. */
public class Jobs {
    /** Large enough that the network's buffers hold about a second of work, and not the backlog. */
    static final int RECORD_BYTES = 1000;
    /** A prime, so that records go round all key groups without crowding one subtask. */
    static final int STRIDE = 37;
    static final TypeInformation<byte[]> BYTES = TypeInformation.of(byte[].class);
    static final TypeInformation<Tuple2<Long, byte[]>> RECORD = Types.TUPLE(Types.LONG, BYTES);

    public static void main(String[] args) throws Exception {
        String folder = args[0];
        int groups = Integer.parseInt(args[1]);
        int[] keys = IntStream.range(0, groups).map(group -> keyIn(group, groups)).toArray();
        KeySelector<Tuple2<Long, byte[]>, Integer> key = record -> keys[(int) (record.f0 * STRIDE % groups)];
        var job = StreamExecutionEnvironment.getExecutionEnvironment().setMaxParallelism(groups);
        var read = source(job, folder, "read", 1);
        var last = switch (args[2]) {
            case "count" -> read.keyBy(key, Types.INT).flatMap(new Keep(folder, 10, 1, 8)).name("count");
            case "filter" -> read.rebalance().flatMap(new Pass(folder, 6, 2)).name("parse")
                .keyBy(key, Types.INT).flatMap(new Keep(folder, 20, 1, 8)).name("count");
            case "join" -> read.connect(source(job, folder, "users", 4)).keyBy(key, key, Types.INT)
                .flatMap(new Join(folder)).name("join").uid("join")
                .rebalance().flatMap(new Pass(folder, 7, 0)).name("score");
            case "state" -> read.keyBy(key, Types.INT).flatMap(new Keep(folder, 10, 200, 20_000)).name("keep");
            default -> throw new IllegalArgumentException(args[2]);
        };
        last.uid("last").sinkTo(new DiscardingSink<>());
        job.execute(args[2]);
    }

    /** One in `every` of the topic's records, numbered afresh. */
    static DataStream<Tuple2<Long, byte[]>> source(StreamExecutionEnvironment job, String folder, String name, int every) {
        return job.fromSource(new Topic(folder + "/arrivals"), WatermarkStrategy.noWatermarks(), name, Types.LONG)
            .uid(name)
            .filter(record -> record % every == 0)
            .map(record -> Tuple2.of(record / every, new byte[RECORD_BYTES]))
            .returns(RECORD);
    }

    static int keyIn(int group, int groups) {
        int key = 0;
        while (KeyGroupRangeAssignment.assignToKeyGroup(key, groups) != group) key++;
        return key;
    }

    /** Passes on one record in `every`, from all key groups alike, or none if that is 0. */
    static class Pass extends RichFlatMapFunction<Tuple2<Long, byte[]>, Tuple2<Long, byte[]>> {
        final Work work;
        final int millis, every;

        Pass(String folder, int millis, int every) {
            this.work = new Work(folder);
            this.millis = millis;
            this.every = every;
        }

        public void open(OpenContext context) throws IOException { work.open(getRuntimeContext()); }

        public void flatMap(Tuple2<Long, byte[]> record, Collector<Tuple2<Long, byte[]>> out) throws IOException {
            work.spend(millis);
            if (every > 0 && new Random(record.f0 * 0x9e3779b97f4a7c15L).nextInt(every) == 0) out.collect(record);
            else work.finish(record.f0);
        }
    }

    /** Each key has that many values, which do not compress. A record rewrites one of them. */
    static class Keep extends RichFlatMapFunction<Tuple2<Long, byte[]>, Tuple2<Long, byte[]>> {
        final Work work;
        final int millis, values, bytes;
        transient MapState<Integer, byte[]> kept;

        Keep(String folder, int millis, int values, int bytes) {
            this.work = new Work(folder);
            this.millis = millis;
            this.values = values;
            this.bytes = bytes;
        }

        public void open(OpenContext context) throws IOException {
            kept = getRuntimeContext().getMapState(new MapStateDescriptor<>("kept", Types.INT, BYTES));
            work.open(getRuntimeContext());
        }

        public void flatMap(Tuple2<Long, byte[]> record, Collector<Tuple2<Long, byte[]>> out) throws Exception {
            work.spend(millis);
            var value = new byte[bytes];
            var random = new Random(record.f0);
            for (int place = kept.contains(0) ? 0 : values - 1; place >= 0; place--) {
                random.nextBytes(value);
                kept.put(place, value);
            }
            work.finish(record.f0);
        }
    }

    /** Gives each record of the first input the latest of its key from the second. */
    static class Join extends RichCoFlatMapFunction<Tuple2<Long, byte[]>, Tuple2<Long, byte[]>, Tuple2<Long, byte[]>> {
        final Work work;
        transient ValueState<byte[]> user;

        Join(String folder) { this.work = new Work(folder); }

        public void open(OpenContext context) throws IOException {
            user = getRuntimeContext().getState(new ValueStateDescriptor<>("user", BYTES));
            work.open(getRuntimeContext());
        }

        public void flatMap1(Tuple2<Long, byte[]> record, Collector<Tuple2<Long, byte[]>> out) throws IOException {
            work.spend(9);
            out.collect(user.value() == null ? record : Tuple2.of(record.f0, user.value()));
        }

        public void flatMap2(Tuple2<Long, byte[]> record, Collector<Tuple2<Long, byte[]>> out) throws IOException {
            work.spend(4);
            user.update(record.f1);
            work.finish("user" + record.f0);
        }
    }
}
