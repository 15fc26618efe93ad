# Times glmnet for benchmarks/path_peers.py, which writes the data into the folder named first.
# Arguments: folder, rows, columns, family, threshold, folds (0 for one path), seconds of repeats.
suppressMessages(library(glmnet))
args <- commandArgs(trailingOnly = TRUE)
path_of <- function(name) file.path(args[1], name)
read <- function(name) readBin(path_of(name), "double", file.size(path_of(name)) / 8)

X <- matrix(read("X"), as.integer(args[2]), as.integer(args[3]), byrow = TRUE)
y <- read("y")
family <- args[4]
folds <- as.integer(args[6])
# glmnet halves the squared loss, and so λ too.
lambda <- read("lams") / if (family == "gaussian") 2 else 1

work <- if (folds > 0) {
  function() cv.glmnet(X, y, family = family, lambda = lambda, nfolds = folds)$glmnet.fit
} else {
  thresh <- as.numeric(args[5])
  function() glmnet(X, y, family = family, lambda = lambda, thresh = thresh, standardize = FALSE)
}

times <- c()
while (length(times) < 1 || sum(times) < as.numeric(args[7])) {
  began <- Sys.time()
  fit <- work()
  times <- c(times, as.numeric(Sys.time() - began, units = "secs"))
}
writeBin(c(1000 * min(times), as.vector(as.matrix(coef(fit)))), path_of("result"))
