import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import org.apache.flink.api.connector.source.*;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Numbered records in partitions that can be read again from a checkpoint, as Kafka's can. */
record Topic(String arrivalsFile) implements Source<Long, Topic.Partition, Long> {
    /** A prime, so that every partition holds records of every key group. */
    static final int PARTITIONS = 61;

    record Partition(long next) implements SourceSplit {
        public String splitId() { return Long.toString(next % PARTITIONS); }
    }

    public Boundedness getBoundedness() { return Boundedness.CONTINUOUS_UNBOUNDED; }

    public SourceReader<Long, Partition> createReader(SourceReaderContext context) {
        return new Reader(Path.of(arrivalsFile));
    }

    public SplitEnumerator<Partition, Long> createEnumerator(SplitEnumeratorContext<Partition> context) {
        return new Dealer(context, 0);
    }

    public SplitEnumerator<Partition, Long> restoreEnumerator(
            SplitEnumeratorContext<Partition> context, Long dealt) {
        return new Dealer(context, dealt);
    }

    public SimpleVersionedSerializer<Partition> getSplitSerializer() {
        return new AsLong<>(Partition::next, Partition::new);
    }

    public SimpleVersionedSerializer<Long> getEnumeratorCheckpointSerializer() {
        return new AsLong<>(dealt -> dealt, dealt -> dealt);
    }

    record AsLong<T>(ToLongFunction<T> to, LongFunction<T> from) implements SimpleVersionedSerializer<T> {
        public int getVersion() { return 1; }
        public byte[] serialize(T value) { return ByteBuffer.allocate(8).putLong(to.applyAsLong(value)).array(); }
        public T deserialize(int version, byte[] bytes) { return from.apply(ByteBuffer.wrap(bytes).getLong()); }
    }

    /** Deals the partitions once. After that they are the readers' state, which Flink deals. */
    static class Dealer implements SplitEnumerator<Partition, Long> {
        final SplitEnumeratorContext<Partition> context;
        long dealt;

        Dealer(SplitEnumeratorContext<Partition> context, long dealt) {
            this.context = context;
            this.dealt = dealt;
        }

        public void addReader(int subtask) {
            int width = context.currentParallelism();
            while (context.registeredReaders().size() == width && dealt < PARTITIONS) {
                context.assignSplit(new Partition(dealt), (int) (dealt++ % width));
            }
        }

        public Long snapshotState(long checkpoint) { return dealt; }
        public void addSplitsBack(List<Partition> partitions, int subtask) {}
        public void handleSplitRequest(int subtask, String host) {}
        public void start() {}
        public void close() {}
    }

    static class Reader implements SourceReader<Long, Partition> {
        final PriorityQueue<Partition> partitions = new PriorityQueue<>(Comparator.comparing(Partition::next));
        final Path file;
        /** The recorder writes them once it has seen the first checkpoint. */
        Arrivals arrivals;

        Reader(Path file) { this.file = file; }

        long millisToNext() {
            if (arrivals == null || partitions.isEmpty()) return 50;
            return (long) arrivals.millisOf(partitions.peek().next) - System.currentTimeMillis();
        }

        public InputStatus pollNext(ReaderOutput<Long> output) throws IOException {
            if (arrivals == null && Files.exists(file)) arrivals = Arrivals.read(file);
            if (millisToNext() > 0) return InputStatus.NOTHING_AVAILABLE;
            long record = partitions.remove().next;
            partitions.add(new Partition(record + PARTITIONS));
            output.collect(record);
            return InputStatus.MORE_AVAILABLE;
        }

        public CompletableFuture<Void> isAvailable() {
            return new CompletableFuture<Void>().completeOnTimeout(null, millisToNext(), TimeUnit.MILLISECONDS);
        }

        public List<Partition> snapshotState(long checkpoint) { return List.copyOf(partitions); }
        public void addSplits(List<Partition> given) { partitions.addAll(given); }
        public void notifyNoMoreSplits() {}
        public void start() {}
        public void close() {}
    }
}
