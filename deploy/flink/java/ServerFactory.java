package org.apache.beam.sdk.fn.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.beam.model.pipeline.v1.Endpoints.ApiServiceDescriptor;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.BindableService;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.Server;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.netty.NettyServerBuilder;

/**
 * Stands before Beam's class of this name on the class path. Beam's makes the job server and each
 * TaskManager's services for workers listen on every interface, whatever they are told, and they
 * run commands for whoever asks. This one listens on the loopback address.
 */
public class ServerFactory {
  public static ServerFactory createDefault() {
    return new ServerFactory();
  }

  public static ServerFactory createWithPortSupplier(Supplier<Integer> unused) {
    return new ServerFactory();
  }

  public Server create(List<BindableService> services, ApiServiceDescriptor at) throws IOException {
    return listen(services, Integer.parseInt(at.getUrl().replaceAll(".*:", "")));
  }

  public Server allocateAddressAndCreate(List<BindableService> services, ApiServiceDescriptor.Builder at)
      throws IOException {
    Server server = listen(services, 0);
    at.setUrl("localhost:" + server.getPort());
    return server;
  }

  private static Server listen(List<BindableService> services, int port) throws IOException {
    NettyServerBuilder server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .permitKeepAliveTime(1, TimeUnit.SECONDS)
            .intercept(GrpcContextHeaderAccessorProvider.interceptor());
    services.forEach(server::addService);
    return server.build().start();
  }
}
