import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.ExecutorDecommissionInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.scheduler.cluster.CoarseGrainedSchedulerBackend;
import scala.Option;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Runs one workload and applies at most one change to its executors.
 *
 * <p>Arguments: WORKLOAD EXECUTORS [take|decommission|add COUNT SECONDS last|straggler|others].
 * Prints "ready" once a Worker may start, and "change EPOCH_MS [ID...]" on requesting the change.
 */
public final class Driver extends SparkListener {
  private record Change(String kind, int count, double seconds, String victims) {}

  private final SparkContext sc;
  private final CoarseGrainedSchedulerBackend backend;
  private final Change change;
  private final Map<Long, String> executorByRunningTask = new ConcurrentSkipListMap<>();
  private boolean scheduled;

  private Driver(SparkContext sc, CoarseGrainedSchedulerBackend backend, Change change) {
    this.sc = sc;
    this.backend = backend;
    this.change = change;
  }

  public static void main(String[] args) throws Exception {
    int executors = Integer.parseInt(args[1]);
    try (var context = new JavaSparkContext(new SparkConf())) {
      SparkContext sc = context.sc();
      if (sc.schedulerBackend() instanceof CoarseGrainedSchedulerBackend backend) {
        if (!sc.conf().getBoolean("spark.dynamicAllocation.enabled", false)) {
          requestTotal(sc, executors);
        }
        System.out.println("ready");
        while (backend.getExecutorIds().size() < executors) Thread.sleep(50);
        Thread.sleep(1500); // A registered executor is still starting its block manager.
        if (sc.conf().getBoolean("spark.recorder.warmUp", false)) {
          Workloads.warmUp(context, 4 * executors);
          Thread.sleep(1000);
        }
        if (args.length > 2) {
          var change =
              new Change(args[2], Integer.parseInt(args[3]), Double.parseDouble(args[4]), args[5]);
          sc.addSparkListener(new Driver(sc, backend, change));
        }
      }
      Workloads.run(args[0], context);
    }
  }

  @Override
  public void onJobStart(SparkListenerJobStart job) {
    if (scheduled) return;
    scheduled = true;
    long due = job.time() + Math.round(change.seconds * 1000);
    new Timer(true).schedule(new TimerTask() {
      @Override
      public void run() {
        applyChange();
      }
    }, Math.max(0, due - System.currentTimeMillis()));
  }

  @Override
  public void onTaskStart(SparkListenerTaskStart task) {
    executorByRunningTask.put(task.taskInfo().taskId(), task.taskInfo().executorId());
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    executorByRunningTask.remove(task.taskInfo().taskId());
  }

  private void applyChange() {
    List<String> ids = change.kind.equals("add") ? List.of() : victims();
    System.out.println("change " + System.currentTimeMillis() + " " + String.join(" ", ids));
    switch (change.kind) {
      case "add" -> requestTotal(sc, backend.getExecutorIds().size() + change.count);
      case "take" -> sc.killExecutors(CollectionConverters.asScala(ids).toSeq());
      case "decommission" -> decommission(ids);
      default -> throw new IllegalArgumentException("unknown change " + change.kind);
    }
  }

  /** The highest ids, with or without the executor of the longest-running task if so asked. */
  private List<String> victims() {
    var ids = new ArrayList<>(CollectionConverters.asJava(backend.getExecutorIds()));
    ids.sort(Comparator.<String>comparingInt(Integer::parseInt).reversed());
    if (!change.victims.equals("last")) {
      String straggler = executorByRunningTask.values().iterator().next();
      ids.remove(straggler);
      if (change.victims.equals("straggler")) ids.add(0, straggler);
    }
    return ids.subList(0, change.count);
  }

  @SuppressWarnings("unchecked")
  private void decommission(List<String> ids) {
    var notice = new ExecutorDecommissionInfo("reclaimed", Option.empty());
    backend.decommissionExecutors(
        ids.stream().map(id -> new Tuple2<>(id, notice)).toArray(Tuple2[]::new), true, false);
  }

  private static void requestTotal(SparkContext sc, int executors) {
    sc.requestTotalExecutors(executors, 0, new scala.collection.immutable.HashMap<>());
  }
}
