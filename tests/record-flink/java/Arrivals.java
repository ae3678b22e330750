import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** When each record arrives, by the clock, whether or not the job is running. */
record Arrivals(List<Step> steps) {
    record Step(double atMillis, double perMilli) {}

    /** Each line has a moment, in seconds since 1970, and the records a second from then on. */
    static Arrivals read(Path file) throws IOException {
        return new Arrivals(Files.readAllLines(file).stream()
            .map(line -> line.split(" "))
            .map(words -> new Step(Double.valueOf(words[0]) * 1000, Double.valueOf(words[1]) / 1000))
            .toList());
    }

    double millisOf(long record) {
        double left = record;
        Step step = steps.get(0);
        for (Step next : steps.subList(1, steps.size())) {
            double records = (next.atMillis - step.atMillis) * step.perMilli;
            if (left < records) break;
            left -= records;
            step = next;
        }
        return step.atMillis + left / step.perMilli;
    }
}
