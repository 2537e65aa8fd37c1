import java.util.List;
import org.apache.beam.model.pipeline.v1.RunnerApi.Pipeline;
import org.apache.beam.runners.flink.FlinkJobInvoker;
import org.apache.beam.runners.flink.FlinkJobServerDriver;
import org.apache.beam.runners.flink.FlinkJobServerDriver.FlinkServerConfiguration;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.runners.flink.FlinkPipelineRunner;
import org.apache.beam.runners.jobsubmission.JobInvocation;
import org.apache.beam.runners.jobsubmission.JobServerDriver;
import org.apache.beam.runners.jobsubmission.PortablePipelineRunner;
import org.apache.beam.sdk.fn.server.ServerFactory;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.util.concurrent.ListeningExecutorService;

/** Beam's job server for Flink, for a cluster that has its jars already. */
public class JobServer extends JobServerDriver {
  JobServer(FlinkServerConfiguration settings) {
    super(settings, ServerFactory.createDefault(), ServerFactory.createDefault(), () -> new Invoker(settings));
  }

  /** Sends no jars with a job. The cluster has them all, and sending takes longer than most jobs. */
  static class Invoker extends FlinkJobInvoker {
    Invoker(FlinkServerConfiguration settings) {
      super(settings);
    }

    @Override
    protected JobInvocation createJobInvocation(
        String id,
        String token,
        ListeningExecutorService executor,
        Pipeline pipeline,
        FlinkPipelineOptions options,
        PortablePipelineRunner withJars) {
      return super.createJobInvocation(
          id, token, executor, pipeline, options, new FlinkPipelineRunner(options, null, List.of()));
    }
  }

  public static void main(String[] args) {
    FileSystems.setDefaultPipelineOptions(PipelineOptionsFactory.create());
    new JobServer(FlinkJobServerDriver.parseArgs(args)).run();
  }
}
