// Opens a page, reads it and saves a screenshot, with the JDK alone; a real client would add a JSON library.
// Run `tabwire serve`, then: java Client.java URL [BROWSER]
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

public class Client implements WebSocket.Listener {
    private static final StringBuffer received = new StringBuffer();
    private static volatile CompletableFuture<String> reply = new CompletableFuture<>();

    public static void main(String[] args) throws IOException {
        URI server = URI.create(System.getenv().getOrDefault("TABWIRE_WS", "ws://127.0.0.1:10049/ws"));
        WebSocket socket = HttpClient.newHttpClient().newWebSocketBuilder().buildAsync(server, new Client()).join();
        String browser = args.length > 1 ? args[1] : "auto";
        call(socket, "start", "{\"browser\":\"%s\",\"headless\":true,\"isolated\":true}".formatted(browser));
        try {
            // A valid URI holds no character that JSON would need escaped.
            call(socket, "navigate", "{\"url\":\"%s\"}".formatted(URI.create(args[0])));
            System.out.println(call(socket, "get_title", "{}"));
            System.out.println(call(socket, "get_browser_state", "{\"includeElements\":false}"));
            String picture = call(socket, "screenshot", "{\"format\":\"png\",\"inline\":true}");
            Files.write(Path.of("page.png"), Base64.getDecoder().decode(picture.split("\"base64\":\"")[1].split("\"")[0]));
        } finally {
            call(socket, "close", "{}");
            socket.sendClose(WebSocket.NORMAL_CLOSURE, "").join();
        }
    }

    private static String call(WebSocket socket, String method, String params) {
        reply = new CompletableFuture<>();
        String task = "java-" + ProcessHandle.current().pid();
        socket.sendText("{\"id\":\"%s\",\"method\":\"%s\",\"params\":%s}".formatted(task, method, params), true).join();
        if (!reply.join().contains("\"ok\":true,\"code\":1")) throw new IllegalStateException(reply.join());
        return reply.join();
    }

    @Override
    public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
        received.append(part);
        if (last) {
            reply.complete(received.toString());
            received.setLength(0);
        }
        socket.request(1);
        return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable cause) {
        reply.completeExceptionally(cause);
    }
}
