/* The hook's native client: hands one event to a resident process that is already there, and prints the answer.
 *
 *     shall-hook PYTHON ... FOLDER --agent NAME
 *
 * Its arguments are the command of the Python client, client.py in FOLDER, which describes the protocol. This
 * one decides nothing and starts nothing: on any doubt it becomes that command, with the event still to be read.
 */
#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

/* Seconds. The Python client is told how many have gone, and gives the refusal at its TIME_LIMIT. */
#ifndef ANSWER_SECONDS
#define ANSWER_SECONDS 27
#endif
enum { GREETING_SECONDS = 2, MAX_ARGUMENTS = 32, MAX_SOCKET_FOLDER = 80, MAX_GROUPS = 1024, MAX_BYTES = 1 << 20 };

static const char *const PROCESS_VARIABLES[] = {
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "LD_LIBRARY_PATH", NULL,
};

struct buffer {
    size_t size;
    char bytes[MAX_BYTES];
};

extern char **environ;
static char *command[MAX_ARGUMENTS + 3];
static int words, resident = -1;
static struct buffer identity, head, event, reply;
static volatile sig_atomic_t seconds;

static void tick(int number) {
    (void)number;
    seconds++;
}

/* Each tick interrupts whatever waits. It repeats, so one that falls between two calls is made up for. */
static int set_clock(int interval) {
    struct itimerval timer = {{interval, 0}, {interval, 0}};
    return setitimer(ITIMER_REAL, &timer, NULL);
}

/* Whether all of it was written before the clock reached `limit`. */
static int write_all(int to, const char *bytes, size_t size, int limit) {
    while (size && seconds < limit) {
        ssize_t count = write(to, bytes, size);
        if (count < 0 && errno != EINTR) return 0;
        if (count > 0) bytes += count, size -= (size_t)count;
    }
    return !size;
}

/* Makes standard input yield what was read of it, and then the rest. */
static void put_event_back(void) {
    int ends[2];
    pid_t child = pipe(ends) ? -1 : fork();
    if (child == 0) {
        ssize_t count = (ssize_t)event.size;
        close(ends[0]), close(1), close(2);
        while (count > 0 && write_all(ends[1], event.bytes, (size_t)count, INT_MAX))
            count = read(0, event.bytes, MAX_BYTES);
        _exit(0);
    }
    /* Without a pipe the Python client finds the event cut short, and refuses it. */
    if (child > 0) dup2(ends[0], 0), close(ends[0]), close(ends[1]);
}

static _Noreturn void hand_over(void) {
    static char waited[16];
    set_clock(0);
    if (resident >= 0) close(resident), resident = -1;
    if (event.size) put_event_back();
    if (seconds) {
        snprintf(waited, sizeof waited, "%d", (int)seconds);
        command[words] = "--waited", command[words + 1] = waited;
    }
    execv(command[0], command);
    perror(command[0]);
    _exit(127);
}

static void require(int condition) {
    if (!condition) hand_over();
}

/* Appends the text and a NUL. */
__attribute__((format(printf, 2, 3))) static void add(struct buffer *to, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int count = vsnprintf(to->bytes + to->size, MAX_BYTES - to->size, format, values);
    va_end(values);
    require(count >= 0 && (size_t)count < MAX_BYTES - to->size);
    to->size += (size_t)count + 1;
}

/* False at the end of the input. There is always room for a NUL after what was read. */
static int read_more(int from, struct buffer *to, int limit) {
    require(to->size < MAX_BYTES - 1 && seconds < limit);
    ssize_t count = read(from, to->bytes + to->size, MAX_BYTES - 1 - to->size);
    require(count >= 0 || errno == EINTR);
    to->size += count > 0 ? (size_t)count : 0;
    return count != 0;
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

/* Its text lasts until the next call. */
static char *read_file(const char *path) {
    static char text[16384];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = read(file, text, sizeof text);
    require(count >= 0 && (size_t)count < sizeof text && !close(file));
    text[count] = 0;
    return text;
}

/* As `_view` in client.py. */
static void add_view(void) {
    static const char *const NAMESPACES[] = {"mnt", "pid", "user", "net", NULL};
    static gid_t groups[MAX_GROUPS];
    struct stat root;
    int count = getgroups(MAX_GROUPS, groups);
    require(count >= 0 && !stat("/", &root));
    add(&identity, "%ju %ju %ju", (uintmax_t)root.st_dev, (uintmax_t)root.st_ino, (uintmax_t)getgid());
    for (int at = 0; at < count; at++) add(&identity, "%ju", (uintmax_t)groups[at]);
    int folder = open("/proc/self/ns", O_RDONLY | O_CLOEXEC);
    if (folder < 0 && errno == ENOENT) return;
    for (const char *const *name = NAMESPACES; *name; name++) {
        char link[64];
        ssize_t size = readlinkat(folder, *name, link, sizeof link);
        require(size > 0);
        add(&identity, "%.*s", (int)size, link);
    }
    close(folder);
    add(&identity, "%s", read_file("/proc/self/limits"));
    for (char *line = strtok(read_file("/proc/self/status"), "\n"); line; line = strtok(NULL, "\n"))
        if (!strncmp(line, "NoNewPrivs", 10) || !strncmp(line, "Seccomp", 7)) add(&identity, "%s", line);
}

/* As `socket_name`. Were they to differ, no socket would be found and the Python client would answer. */
static uint64_t checksum(const char *python, const char *folder) {
    int root = (int)strlen(folder) - (int)strlen("/shall/service");
    uint64_t sum = 0;
    require(root >= 0);
    add(&identity, "%s", python);
    add(&identity, "%.*s", root, folder);
    for (const char *const *name = PROCESS_VARIABLES; *name; name++) add(&identity, "%s", variable(*name));
    add_view();
    for (size_t at = 0; at + 1 < identity.size; at++)
        sum = (sum << 8 | (unsigned char)identity.bytes[at]) % ((UINT64_C(1) << 48) - 59);
    return sum;
}

/* Whether it is this user's alone. One that is missing and can be made is left to the Python client. */
static int is_usable(char *folder, int length) {
    struct stat status;
    if (length > MAX_SOCKET_FOLDER || folder[0] != '/') return 0;
    if (!lstat(folder, &status))
        return status.st_uid == getuid() && (status.st_mode & 0170777) == 0040700 && !access(folder, W_OK);
    while (errno == ENOENT && *folder) {
        *strrchr(folder, '/') = 0;
        require(access(*folder ? folder : "/", W_OK));
    }
    return 0;
}

/* In the folder that `socket_folder` would choose. */
static void connect_to(uint64_t name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char folder[MAX_SOCKET_FOLDER + 1];
    const char *runtime = variable("XDG_RUNTIME_DIR"), *state = variable("XDG_STATE_HOME"), *home = variable("HOME");
#define TRY(...) is_usable(folder, snprintf(folder, sizeof folder, __VA_ARGS__))
    require((*runtime && TRY("%s/shall", runtime)) ||
            (*state == '/' ? TRY("%s/shall/run", state) : *home && TRY("%s/.local/state/shall/run", home)) ||
            TRY("/tmp/shall-%ju", (uintmax_t)getuid()));
    snprintf(address.sun_path, sizeof address.sun_path, "%s/%012jx.sock", folder, (uintmax_t)name);
    resident = socket(AF_UNIX, SOCK_STREAM, 0);
    /* Under 3, a standard stream was closed. */
    require(resident > 2 && !connect(resident, (struct sockaddr *)&address, sizeof address));
}

static void add_variables(void) {
    static char cwd[4096];
    char **entry = environ;
    require(getcwd(cwd, sizeof cwd) != NULL);
    /* Of two with one name the server keeps the last, and getenv the first. */
    while (*entry) entry++;
    while (entry > environ)
        if (strchr(*--entry, '=')) add(&head, "%s", *entry);
    add(&head, "SHALL_HOOK_PID=%jd", (intmax_t)getpid());
    add(&head, "PWD=%s", cwd);
    add(&head, "%s", "");
}

int main(int count, char **arguments) {
    if (count < 2 || count > MAX_ARGUMENTS) {
        fputs("shall-hook takes the arguments that `shall install` gives it\n", stderr);
        return 2;
    }
    words = count - 1;
    memcpy(command, arguments + 1, (size_t)words * sizeof *command);
    const char *service = variable("SHALL_SERVICE");
    require(words >= 4 && !strcmp(command[words - 2], "--agent") && *command[words - 1]);
    require(!*service || !strcmp(service, "on"));

    struct sigaction on_tick = {.sa_handler = tick};
    sigset_t none;
    sigemptyset(&none);
    signal(SIGPIPE, SIG_IGN);
    require(!sigaction(SIGALRM, &on_tick, NULL) && !sigprocmask(SIG_SETMASK, &none, NULL) && !set_clock(1));

    add(&head, "%s", command[words - 1]);
    add_variables();
    /* Before the event is read, so that with no resident process it need not be put back. */
    connect_to(checksum(command[0], command[words - 3]));
    while (read_more(0, &event, ANSWER_SECONDS)) continue;
    int patience = seconds + GREETING_SECONDS;
    require(write_all(resident, head.bytes, head.size, patience));
    require(write_all(resident, event.bytes, event.size, patience) && !shutdown(resident, SHUT_WR));
    while (!reply.size) require(read_more(resident, &reply, patience));
    require(reply.bytes[0] == '+');
    while (reply.bytes[reply.size - 1]) require(read_more(resident, &reply, ANSWER_SECONDS));
    _exit(write_all(1, reply.bytes + 1, reply.size - 2, INT_MAX) ? 0 : 2);
}
